#include "db/fs/open_file_system.h"
#include "db/fs/posix_file_system.h"
#include "db/fs/simulated_file_system.h"
#include "tests/fs/file_system_contract.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

std::shared_ptr<FileSystem> NewPosix(const std::string& folder) {
  return NewPosixFileSystem(folder);
}

std::shared_ptr<FileSystem> NewSimulated(const std::string& /*folder*/) {
  return SimulatedDisk().Mount();
}

INSTANTIATE_TEST_SUITE_P(Posix, FileSystemTest, testing::Values(&NewPosix));
INSTANTIATE_TEST_SUITE_P(Simulated, FileSystemTest,
                         testing::Values(&NewSimulated));

TEST(LocalFileSystemsTest, AnOpenFileOutlivesItsRemoval) {
  const TempFolder folder;
  for (const auto& fs :
       {NewPosixFileSystem(folder.path()), SimulatedDisk().Mount()}) {
    STOA_ASSERT_OK(PublishFile(*fs, "file", "x"));
    const auto file = Must(fs->Open("file"));
    STOA_ASSERT_OK(fs->Remove("file"));
    char byte = 0;
    STOA_EXPECT_OK(file->ReadAt(0, {&byte, 1}));
    EXPECT_EQ(byte, 'x');
  }
}

TEST(OpenFileSystemTest, TakesAPathOrAFileUrl) {
  const TempFolder folder;
  STOA_ASSERT_OK(PublishFile(*Must(OpenFileSystem(folder.path())), "a", "x"));
  EXPECT_EQ(
      Must(ReadFile(*Must(OpenFileSystem("file://" + folder.path())), "a")),
      "x");
  for (const char* root : {"", "s3://bucket/a", "hdfs:/a", "file://host/a"}) {
    STOA_EXPECT_ERROR(OpenFileSystem(root), kInvalidArgument, "give a folder");
  }
}

}  // namespace
}  // namespace stoa::test
