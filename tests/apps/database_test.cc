#include "apps/database.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::apps {
namespace {

using test::Must;

TEST(DatabaseTest, ReadingCreatesNothing) {
  const test::TempFolder folder;
  STOA_EXPECT_ERROR(OpenDatabase({folder / "db"}, Access::kRead), kNotFound,
                    "no database");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(DatabaseTest, AReaderWorksBesideALongRunningOwner) {
  const test::TempFolder folder;
  const Database owner =
      Must(OpenDatabase({folder / "db"}, Access::kLongRunning));
  STOA_ASSERT_OK(EnsureTable(owner, {"orders", {{"state"}}}));
  STOA_EXPECT_OK(
      Must(OpenDatabase({folder / "db"}, Access::kRead)).OpenTable("orders"));
}

TEST(DatabaseTest, ManyMayCreateAndWidenATableAtOnce) {
  const test::TempFolder folder;
  const Database database = Must(OpenDatabase({folder / "db"}, Access::kWrite));
  const auto write_from_many = [&](const TableSchema& schema) {
    std::vector<std::jthread> programs(4);
    for (std::jthread& program : programs) {
      program = std::jthread([&] {
        const Table table = Must(EnsureTable(database, schema));
        for (const FamilySchema& family : schema.families) {
          STOA_EXPECT_OK(table.Increment("row", family.name, "n", 1));
        }
      });
    }
  };
  write_from_many({"orders", {{.name = "old", .max_versions = 3}}});
  write_from_many({"orders", {{"old"}, {"new"}}});

  const Row row = Must(Must(database.OpenTable("orders")).Get("row")).value();
  EXPECT_EQ(row.Int64("old", "n"), 8);
  EXPECT_EQ(row.Int64("new", "n"), 4);
  const TableStatus table = Must(database.admin().DescribeTable("orders"));
  EXPECT_EQ(table.schema.FindFamily("old")->max_versions, 3);
}

}  // namespace
}  // namespace stoa::apps
