#include "db/node/machine_memory.h"

#include <gtest/gtest.h>
#include <sys/sysinfo.h>

#include <filesystem>
#include <fstream>

#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

class MachineMemoryTest : public testing::Test {
 protected:
  void Write(absl::string_view name, const char* text) {
    const std::filesystem::path path = root_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  int64_t Usable() const { return UsableMemoryBytes(root_.path()); }

 private:
  TempFolder root_;
};

TEST_F(MachineMemoryTest, WithoutALimitItIsTheMachines) {
  struct sysinfo machine {};
  ASSERT_EQ(sysinfo(&machine), 0);
  EXPECT_EQ(Usable(), machine.totalram * machine.mem_unit);
  Write("proc/self/cgroup", "4:memory:/\n0::/\n");
  Write("sys/fs/cgroup/memory.max", "max\n");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(Usable(), machine.totalram * machine.mem_unit);
}

TEST_F(MachineMemoryTest, TheTightestAncestorCounts) {
  Write("proc/self/cgroup", "0::/a/b/c\n");
  Write("sys/fs/cgroup/a/memory.max", "3000\n");
  Write("sys/fs/cgroup/a/b/memory.max", "2000\n");
  Write("sys/fs/cgroup/a/b/c/memory.max", "max\n");
  Write("sys/fs/cgroup/other/memory.max", "1000\n");
  EXPECT_EQ(Usable(), 2000);
}

// A container sees its own group as the root, under the host's name for it.
TEST_F(MachineMemoryTest, CgroupV1InAContainer) {
  Write("proc/self/cgroup", "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n");
  Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
  EXPECT_EQ(Usable(), 4000);
}

}  // namespace
}  // namespace stoa::test
