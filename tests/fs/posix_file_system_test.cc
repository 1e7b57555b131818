#include "db/fs/posix_file_system.h"

#include <filesystem>
#include <optional>
#include <random>

#include "db/fs/folder_lock.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

int ModeOf(const std::string& path) {
  return static_cast<int>(std::filesystem::status(path).permissions()) & 0777;
}

// The zeros that follow `appends` appends of `bytes` each to a log.
int64_t ZerosAfter(int appends, size_t bytes, bool sync) {
  const TempFolder folder;
  const auto fs = NewPosixFileSystem(folder.path());
  const auto log = Must(fs->Create("log", FileUse::kLog));
  std::string expected;
  for (int i = 0; i < appends; ++i) {
    const std::string piece(bytes, static_cast<char>('a' + i % 26));
    expected += piece;
    STOA_EXPECT_OK(log->Append(piece));
    if (sync) STOA_EXPECT_OK(log->Sync());
  }
  const std::string found = Must(ReadFile(*fs, "log"));
  const int64_t zeros = std::ssize(found) - std::ssize(expected);
  expected.resize(std::max(found.size(), expected.size()), '\0');
  EXPECT_TRUE(found == expected);
  return zeros;
}

TEST(PosixFileSystemTest, MakesItsRootAndKeepsEverythingPrivate) {
  const TempFolder folder;
  const auto fs = NewPosixFileSystem(folder / "new/root/");
  STOA_ASSERT_OK(fs->CreateFolder(""));
  STOA_ASSERT_OK(PublishFile(*fs, "file", ""));
  EXPECT_EQ(ModeOf(folder / "new"), 0700);
  EXPECT_EQ(ModeOf(folder / "new/root"), 0700);
  EXPECT_EQ(ModeOf(folder / "new/root/file"), 0600);
}

TEST(PosixFileSystemTest, OnlyALogWithManySmallSyncsGetsZerosAhead) {
  EXPECT_GT(ZerosAfter(100, 1000, /*sync=*/true), 0);
  EXPECT_LE(ZerosAfter(10, 100, /*sync=*/true), 16 << 10);
  EXPECT_EQ(ZerosAfter(2, 100, /*sync=*/true), 0);
  EXPECT_EQ(ZerosAfter(10, 100'000, /*sync=*/true), 0);
  EXPECT_EQ(ZerosAfter(100, 1000, /*sync=*/false), 0);
}

// Large appends go past the page cache, and small ones through it.
TEST(PosixFileSystemTest, ALogTakesAppendsOfAnySizeInAnyOrder) {
  const TempFolder folder;
  const auto fs = NewPosixFileSystem(folder.path());
  const auto log = Must(fs->Create("log", FileUse::kLog));
  std::mt19937 random(1);
  std::string expected;
  for (const size_t size : {256 << 10, 300'000, 1, 10, 5000, 100, 100, 100,
                            300'001, 4 << 20, 7, 9'000'000, 0, 400'000, 3}) {
    std::string piece(size, '\0');
    for (size_t i = 0; i < size; i += 97)
      piece[i] = static_cast<char>(random() | 1);
    expected += piece;
    STOA_ASSERT_OK(log->Append(piece));
    if (size != 7) STOA_ASSERT_OK(log->Sync());
    const std::string found = Must(ReadFile(*fs, "log"));
    ASSERT_TRUE(found.starts_with(expected)) << size;
    ASSERT_EQ(found.find_first_not_of('\0', expected.size()), std::string::npos)
        << size;
  }
}

TEST(FolderLockTest, HasOneHolderAtATime) {
  const TempFolder folder;
  std::optional<FolderLock> lock = Must(FolderLock::Acquire(folder.path()));
  STOA_EXPECT_ERROR(FolderLock::Acquire(folder.path()), kFailedPrecondition,
                    "is in use");
  lock.reset();
  STOA_EXPECT_OK(FolderLock::Acquire(folder.path()));
  STOA_EXPECT_ERROR(FolderLock::Acquire(folder / "gone"), kNotFound, "gone");
}

}  // namespace
}  // namespace stoa::test
