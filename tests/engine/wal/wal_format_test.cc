#include "db/engine/wal/wal_format.h"

#include <gtest/gtest.h>

namespace stoa {
namespace {

TEST(WalFormatTest, OnlyItsOwnFileNamesParse) {
  EXPECT_EQ(WalFileName(42), "0000000042.wal");
  EXPECT_EQ(ParseWalFileName("0000000042.wal"), 42);
  for (const char* name : {"", ".wal", "42.wal", "0000000042.wal.tmp"}) {
    EXPECT_EQ(ParseWalFileName(name), std::nullopt) << name;
  }
}

}  // namespace
}  // namespace stoa
