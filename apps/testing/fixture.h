#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>

#include "apps/testing/status.h"
#include "apps/testing/temp_folder.h"
#include "stoa/database.h"

namespace stoa::test {

// Gives each test a real, empty database of its own, which is removed when the
// test ends.
//
//   class ShopTest : public stoa::test::DatabaseFixture {
//    protected:
//     Shop shop_ = Must(Shop::Open(database()));
//   };
class DatabaseFixture : public testing::Test {
 protected:
  // With `share`, programs that the test starts can open address() too.
  explicit DatabaseFixture(OpenOptions options = {})
      : options_(std::move(options)) {
    if (options_.memory_bytes == 0) options_.memory_bytes = 64 << 20;
    Reopen();
  }

  const Database& database() const { return *database_; }
  std::string address() const { return folder_ / "db"; }

  // Closes the database and opens it again, as a restart of the program would.
  // The test must have dropped its own handles and tables.
  void Reopen() {
    database_.reset();
    database_ = Must(Open(address(), options_));
  }

 private:
  TempFolder folder_;
  OpenOptions options_;
  std::optional<Database> database_;
};

}  // namespace stoa::test
