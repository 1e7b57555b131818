#include "db/engine/wal/wal_reader.h"

#include <gmock/gmock.h>

#include "db/engine/wal/wal_format.h"
#include "db/fs/path.h"
#include "tests/engine/wal/wal_fixture.h"

namespace stoa::test {
namespace {

using ::testing::ElementsAre;

std::string PathOf(uint64_t number) {
  return JoinPath("wal", WalFileName(number));
}

void Replace(FileSystem& fs, uint64_t number, absl::string_view bytes) {
  STOA_ASSERT_OK(fs.Remove(PathOf(number)));
  STOA_ASSERT_OK(PublishFile(fs, PathOf(number), bytes));
}

// Three files of two batches each, closed cleanly.
struct ClosedLog : WalOnDisk {
  explicit ClosedLog(uint64_t id = 1)
      : WalOnDisk({.file_bytes = 90, .id = id}) {
    for (const char* record : {"a", "b", "c", "d", "e", "f"}) Write(record);
    STOA_EXPECT_OK(wal->Close());
    EXPECT_EQ(wal->current_file(), 3);
  }
};

TEST(WalReaderTest, DamageToAnyByteOfAClosedLogIsNoticed) {
  ClosedLog log;
  for (uint64_t file = 1; file <= 3; ++file) {
    int64_t size = Must(log.fs->Open(PathOf(file)))->size();
    if (file == 3) size -= WalBatchHeader::kBytes;  // The mark holds no data.
    for (int64_t offset = 0; offset < size; ++offset) {
      STOA_ASSERT_OK(log.disk.DamageByte(PathOf(file), offset));
      STOA_EXPECT_ERROR(log.Replay(), kDataLoss, PathOf(file)) << offset;
      STOA_ASSERT_OK(log.disk.DamageByte(PathOf(file), offset));
    }
  }
  EXPECT_THAT(Must(log.Replay()), ElementsAre("a", "b", "c", "d", "e", "f"));
}

TEST(WalReaderTest, DamageIsATornTailUntilALaterBatchKnowsItSynced) {
  WalOnDisk log;
  log.Write("synced");
  const int64_t offset = log.disk.used_bytes();
  log.Write("torn", Durability::kSyncWal);
  log.Write("intact, but written before any sync");
  STOA_ASSERT_OK(log.disk.DamageByte(PathOf(1), offset + 3));
  EXPECT_THAT(Must(log.Replay()), ElementsAre("synced"));

  log.Write("witness", Durability::kSyncWal);
  STOA_EXPECT_ERROR(log.Replay(), kDataLoss, absl::StrCat("offset ", offset));
}

TEST(WalReaderTest, FindsAWitnessFarBeyondTheDamage) {
  WalOnDisk log;
  log.Write(std::string(3 << 20, 'x'));
  log.Write("witness");
  STOA_ASSERT_OK(log.disk.DamageByte(PathOf(1), WalFileHeader::kBytes));
  STOA_EXPECT_ERROR(log.Replay(), kDataLoss, "offset 48");
}

TEST(WalReaderTest, AFileCutShortOrMissingIsNoticed) {
  ClosedLog log;
  const std::string bytes = Must(ReadFile(*log.fs, PathOf(2)));
  for (size_t size = 0; size < bytes.size(); ++size) {
    Replace(*log.fs, 2, bytes.substr(0, size));
    STOA_EXPECT_ERROR(log.Replay(), kDataLoss, PathOf(2)) << size;
  }
  STOA_ASSERT_OK(log.fs->Remove(PathOf(2)));
  STOA_EXPECT_ERROR(log.Replay(), kDataLoss, "0000000002.wal, is missing");
}

TEST(WalReaderTest, BytesFromElsewhereAreNeverReplayed) {
  ClosedLog log;
  const std::string own = Must(ReadFile(*log.fs, PathOf(2)));
  for (const std::string& other : {Must(ReadFile(*ClosedLog(2).fs, PathOf(2))),
                                   Must(ReadFile(*log.fs, PathOf(1)))}) {
    Replace(*log.fs, 2, other);
    STOA_EXPECT_ERROR(log.Replay(), kDataLoss, "another file");
    Replace(*log.fs, 2,
            own.substr(0, WalFileHeader::kBytes) +
                other.substr(WalFileHeader::kBytes));
    STOA_EXPECT_ERROR(log.Replay(), kDataLoss, "offset 48");
  }
}

TEST(WalReaderTest, RefusesANewerFormat) {
  ClosedLog log;
  Replace(*log.fs, 1, WalFileHeader{.version = 2, .number = 1}.Encode());
  STOA_EXPECT_ERROR(log.Replay(), kFailedPrecondition, "format version 2");
}

TEST(WalReaderTest, StopsAtTheFirstError) {
  ClosedLog log;
  int visits = 0;
  const auto refuse = [&](absl::string_view) {
    ++visits;
    return absl::AbortedError("enough");
  };
  STOA_EXPECT_ERROR(ReadWal(*log.fs, "wal", refuse), kAborted, "enough");
  EXPECT_EQ(visits, 1);

  log.disk.Inject({.operation = DiskOperation::kRead, .after = 2});
  STOA_EXPECT_ERROR(log.Replay(), kUnavailable, PathOf(3));
}

}  // namespace
}  // namespace stoa::test
