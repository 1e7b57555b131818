#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "stoa/database.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

namespace fs = std::filesystem;

Table NewTable(const Database& database) {
  STOA_EXPECT_OK(database.admin().CreateTable({"t", {{"f"}}}));
  return Must(database.OpenTable("t"));
}

int64_t AddOne(const Database& database) {
  return Must(Must(database.OpenTable("t")).Increment("row", "f", "n", 1));
}

class OpenTest : public testing::Test {
 protected:
  TempFolder temp;
  std::string folder = temp / "data";
};

TEST_F(OpenTest, ATableKeepsItsDatabaseOpenAndTheDataStays) {
  {
    const Table table = NewTable(Must(Open(folder)));
    EXPECT_EQ(Must(table.Increment("row", "f", "n", 5)), 5);
  }
  EXPECT_EQ(AddOne(Must(Open(folder, {.create = false}))), 6);
}

TEST_F(OpenTest, AReaderCreatesNothing) {
  STOA_EXPECT_ERROR(Open(folder, {.create = false}), kNotFound, folder);
  STOA_EXPECT_ERROR(Open(temp.path(), {.create = false}), kNotFound,
                    "no database");
  EXPECT_TRUE(fs::is_empty(temp.path()));
}

TEST_F(OpenTest, AFolderOfOtherFilesIsLeftAlone) {
  std::ofstream(temp / "notes.txt") << "mine";
  STOA_EXPECT_ERROR(Open(temp.path()), kFailedPrecondition, "notes.txt");
  EXPECT_THAT(Open(temp / "notes.txt").status().ToString(),
              testing::HasSubstr("Not a directory"));
  EXPECT_EQ(std::distance(fs::directory_iterator(temp.path()), {}), 1);
}

TEST_F(OpenTest, AnOwnerThatDoesNotShareKeepsOthersOut) {
  const Database owner = Must(Open(folder));
  STOA_EXPECT_ERROR(Open(folder, {.connect_timeout = absl::ZeroDuration()}),
                    kFailedPrecondition, "is in use");
}

TEST_F(OpenTest, ProgramsThatDoNotShareTakeTurns) {
  NewTable(Must(Open(folder)));
  std::vector<std::jthread> programs;
  programs.reserve(4);
  for (int i = 0; i < 4; ++i) {
    programs.emplace_back([&] {
      AddOne(Must(Open(folder, {.connect_timeout = absl::Minutes(2)})));
    });
  }
  programs.clear();
  EXPECT_EQ(AddOne(Must(Open(folder))), 5);
}

TEST_F(OpenTest, OthersReachASharedFolderThroughItsPrivateSocket) {
  folder = temp / std::string(200, 'x');  // Too long for a socket's address.
  std::optional<Database> owner = Must(Open(folder, {.share = true}));
  const fs::file_status socket = fs::status(folder + "/stoa.sock");
  EXPECT_TRUE(fs::is_socket(socket));
  EXPECT_EQ(socket.permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  const Database guest = Must(Open(folder));
  const Table table = NewTable(guest);
  EXPECT_EQ(AddOne(*owner), 1);
  EXPECT_EQ(AddOne(guest), 2);

  owner.reset();
  EXPECT_FALSE(fs::exists(folder + "/stoa.sock"));
  STOA_EXPECT_ERROR(table.Get("row", {}, {.timeout = absl::Milliseconds(300)}),
                    kUnavailable, "stoa.sock");
  owner = Must(Open(folder, {.share = true}));
  EXPECT_EQ(AddOne(guest), 3);
}

TEST_F(OpenTest, OfManyThatCreateAtOnceOneOwnsTheFolder) {
  std::vector<std::future<Database>> opening(4);
  for (auto& each : opening) {
    each = std::async(std::launch::async, [&] {
      return Must(
          Open(folder, {.share = true, .connect_timeout = absl::Minutes(2)}));
    });
  }
  std::vector<Database> databases;
  databases.reserve(opening.size());
  for (auto& each : opening) databases.push_back(each.get());
  NewTable(databases.front());
  int64_t expected = 0;
  for (const Database& database : databases)
    EXPECT_EQ(AddOne(database), ++expected);
}

}  // namespace
}  // namespace stoa::test
