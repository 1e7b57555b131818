// Stored records of a version that this release does not know.

#include "db/base/crc32c.h"
#include "db/catalog/meta_root.h"
#include "db/catalog/records.h"
#include "db/engine/manifest.h"
#include "db/engine/write/log_record.h"
#include "db/engine/write/retry_records.h"
#include "db/fs/posix_file_system.h"
#include "db/model/cell_codec.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

absl::Status LoadRetryRecord(absl::string_view value) {
  std::string block;
  return RetryRecords().Load(AppendCell({.row = "r", .value = value}, block));
}

absl::Status ReadRootFile(absl::string_view body) {
  const TempFolder folder;
  const std::shared_ptr<FileSystem> fs = NewPosixFileSystem(folder.path());
  std::string bytes;
  AppendBigEndian<uint32_t>(Crc32c(body), bytes);
  STOA_RETURN_IF_ERROR(fs->CreateFolder("meta"));
  STOA_RETURN_IF_ERROR(
      PublishFile(*fs, "meta/1.root", bytes + std::string(body)));
  return ReadMetaRoot(*fs).status();
}

// What each kind of record makes of `bytes`.
std::vector<absl::Status> DecodeAsEach(absl::string_view bytes) {
  return {Manifest::Decode(bytes).status(),
          Placement::Decode(bytes).status(),
          TableRecord::Decode(bytes).status(),
          LogRecord::Decode(bytes).status(),
          LoadRetryRecord(bytes),
          ReadRootFile(bytes)};
}

TEST(FormatTest, ANewerVersionIsNamed) {
  for (const absl::Status& status : DecodeAsEach("\x07 and more")) {
    STOA_EXPECT_ERROR(status, kFailedPrecondition, "format version 7");
    STOA_EXPECT_ERROR(status, kFailedPrecondition, "a newer release");
  }
}

TEST(FormatTest, AVersionThatNoReleaseWritesIsDamage) {
  for (const std::string& bytes :
       {std::string(40, '\0'), std::string("\x87")}) {
    for (const absl::Status& status : DecodeAsEach(bytes)) {
      EXPECT_TRUE(absl::IsDataLoss(status)) << status;
    }
  }
}

}  // namespace
}  // namespace stoa::test
