#include "tests/fs/file_system_contract.h"

#include <gmock/gmock.h>

#include <string>

#include "tests/support/status.h"

namespace stoa::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST_P(FileSystemTest, ReadsBackWhatWasAppended) {
  const std::string large(3 << 20, 'x');
  const auto writer = Must(fs_->Create("file", FileUse::kBulk));
  STOA_ASSERT_OK(writer->Append("start"));
  STOA_ASSERT_OK(writer->Append(large));
  STOA_ASSERT_OK(writer->Sync());
  EXPECT_TRUE(Must(ReadFile(*fs_, "file")) == "start" + large);
}

TEST_P(FileSystemTest, ReadingPastTheEndIsDataLoss) {
  STOA_ASSERT_OK(PublishFile(*fs_, "file", "12345"));
  const auto file = Must(fs_->Open("file"));
  std::string out(3, '\0');
  STOA_EXPECT_OK(file->ReadAt(2, absl::MakeSpan(out)));
  EXPECT_EQ(out, "345");
  for (const int64_t offset : {int64_t{3}, int64_t{-1}, INT64_MAX}) {
    STOA_EXPECT_ERROR(file->ReadAt(offset, absl::MakeSpan(out)), kDataLoss,
                      file->name());
  }
}

TEST_P(FileSystemTest, NothingReplacesAFile) {
  STOA_ASSERT_OK(PublishFile(*fs_, "a", "first"));
  STOA_ASSERT_OK(PublishFile(*fs_, "b", "second"));
  STOA_EXPECT_ERROR(fs_->Create("a", FileUse::kLog), kAlreadyExists, "a");
  STOA_EXPECT_ERROR(fs_->Rename("b", "a"), kAlreadyExists, "a");
  STOA_EXPECT_ERROR(PublishFile(*fs_, "a", "third"), kAlreadyExists, "a");
  STOA_EXPECT_ERROR(fs_->CreateFolder("a"), kUnavailable, "Not a directory");
  EXPECT_EQ(Must(ReadFile(*fs_, "a")), "first");
  EXPECT_THAT(Must(fs_->List("")), ElementsAre("a", "b"));
}

TEST_P(FileSystemTest, NothingMovesIntoAFolderThatHasTheNewName) {
  STOA_ASSERT_OK(PublishFile(*fs_, "file", ""));
  STOA_ASSERT_OK(fs_->CreateFolder("a"));
  STOA_ASSERT_OK(fs_->CreateFolder("taken"));
  STOA_EXPECT_ERROR(fs_->Rename("file", "taken"), kAlreadyExists, "taken");
  STOA_EXPECT_ERROR(fs_->Rename("a", "taken"), kAlreadyExists, "taken");
  EXPECT_THAT(Must(fs_->List("taken")), IsEmpty());
  EXPECT_EQ(Must(ReadFile(*fs_, "file")), "");
}

TEST_P(FileSystemTest, ALogCanBeReadWhileItIsWritten) {
  const auto log = Must(fs_->Create("log", FileUse::kLog));
  EXPECT_EQ(Must(ReadFile(*fs_, "log")), "");
  STOA_EXPECT_ERROR(fs_->Create("log", FileUse::kLog), kAlreadyExists, "log");
  STOA_ASSERT_OK(log->Append("one"));
  STOA_ASSERT_OK(log->Append("two"));
  EXPECT_EQ(Must(ReadFile(*fs_, "log")), "onetwo");
  EXPECT_EQ(Must(fs_->Open("log"))->local_bytes(), 6);
}

TEST_P(FileSystemTest, MissingPathsAreNotFound) {
  STOA_EXPECT_ERROR(fs_->Open("gone"), kNotFound, "gone");
  STOA_EXPECT_ERROR(fs_->Create("gone/a", FileUse::kLog), kNotFound, "gone/a");
  STOA_EXPECT_ERROR(fs_->List("gone"), kNotFound, "gone");
  STOA_EXPECT_ERROR(fs_->SyncFolder("gone"), kNotFound, "gone");
  STOA_EXPECT_ERROR(fs_->Rename("gone", "b"), kNotFound, "gone");
  STOA_EXPECT_OK(fs_->Remove("gone/a"));
}

TEST_P(FileSystemTest, FoldersMoveAndGoWithTheirContents) {
  STOA_ASSERT_OK(fs_->CreateFolder("a/b"));
  STOA_ASSERT_OK(fs_->CreateFolder("a/b"));
  STOA_ASSERT_OK(PublishFile(*fs_, "a/b/file", "x"));
  STOA_ASSERT_OK(fs_->Rename("a", "c"));
  STOA_EXPECT_ERROR(fs_->Open("c/b"), kUnavailable, "Is a directory");
  STOA_EXPECT_ERROR(fs_->List("c/b/file"), kUnavailable, "Not a directory");
  EXPECT_EQ(Must(ReadFile(*fs_, "c/b/file")), "x");

  STOA_ASSERT_OK(fs_->Remove("c"));
  EXPECT_THAT(Must(fs_->List("")), IsEmpty());
}

TEST_P(FileSystemTest, AFenceKeepsWhatWasSyncedAndStopsTheWriter) {
  STOA_EXPECT_OK(fs_->Fence("wal/a", "wal/a.fenced"));
  STOA_ASSERT_OK(fs_->CreateFolder("wal/a/data"));
  const auto log = Must(fs_->Create("wal/a/data/1", FileUse::kLog));
  STOA_ASSERT_OK(log->Append("kept"));
  STOA_ASSERT_OK(log->Sync());
  STOA_EXPECT_ERROR(fs_->Fence("wal/a", "gone/a"), kNotFound, "gone/a");

  for (int repeat = 0; repeat < 2; ++repeat) {
    STOA_ASSERT_OK(fs_->Fence("wal/a", "wal/a.fenced"));
    EXPECT_EQ(Must(ReadFile(*fs_, "wal/a.fenced/data/1")), "kept");
  }
  absl::Status late = log->Append("late");
  if (late.ok()) late = log->Sync();
  STOA_EXPECT_ERROR(late, kUnavailable, "wal/a/data/1");
  STOA_EXPECT_ERROR(fs_->Create("wal/a/data/2", FileUse::kLog), kNotFound,
                    "wal/a/data/2");
}

}  // namespace
}  // namespace stoa::test
