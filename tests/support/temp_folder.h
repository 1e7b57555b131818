#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace stoa::test {

// A new, empty folder that is removed with its contents on destruction.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(absl::string_view name) const;

 private:
  std::string path_;
};

}  // namespace stoa::test
