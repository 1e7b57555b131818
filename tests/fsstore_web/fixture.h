#pragma once

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <string>

#include "apps/testing/fixture.h"
#include "fsstore/serve/server.h"

namespace stoa::fsstore::web {

inline constexpr char kPassword[] = "a long password";

// Holds what a URL, a page, a header or a selector could take for its own.
inline constexpr char kOddName[] = "100%25 #1+2 ?a=b&c \"q\" 'r' <b>名 שלום";

// A running server, with the users ann and bob.
class WebFixture : public test::DatabaseFixture {
 protected:
  WebFixture();

  static Path At(absl::string_view text);
  // Writes a file of ann's, with the folders above it.
  void Put(absl::string_view path, absl::string_view content) const;
  // What a file of ann's holds, or the name of the error's code.
  std::string Content(absl::string_view path) const;

  const std::unique_ptr<Server> server_;
  const Files ann_;
  const Files bob_;
  const std::string address_;
};

// Each entry's content by its name, which for a folder ends in a slash.
using Unzipped = std::map<std::string, std::string>;
// Throws unless the zip is whole.
Unzipped Unzip(absl::string_view zip);

}  // namespace stoa::fsstore::web
