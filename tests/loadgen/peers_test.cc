#include <csignal>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "tests/loadgen/program.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_folder.h"

namespace stoa::loadgen {
namespace {

using apps::Subprocess;
using test::Must;

bool HasEnded(pid_t pid) {
  std::string stat;
  std::getline(std::ifstream(absl::StrFormat("/proc/%d/stat", pid)), stat);
  return stat.empty() || absl::StrContains(stat, ") Z ");
}

pid_t OnlyChildOf(pid_t pid) {
  pid_t child = 0;
  std::ifstream(absl::StrFormat("/proc/%d/task/%d/children", pid, pid)) >>
      child;
  return child;
}

TEST(JvmPeersTest, KillingTheParentEndsThePeer) {
  const test::TempFolder folder;
  auto parent = Must(Subprocess::Start(
      {"bash", "-c", R"("$0" run kafka "$1" & wait)", kPeers, folder.path()}));
  STOA_ASSERT_OK(parent.WaitUntilReady(kPeerTimeout));
  const pid_t jvm = OnlyChildOf(OnlyChildOf(parent.pid()));
  ASSERT_FALSE(HasEnded(jvm));
  parent.Signal(SIGKILL);
  EXPECT_TRUE(test::Eventually([jvm] { return HasEnded(jvm); }));
}

TEST(PeersTest, RefusesBadArguments) {
  const test::TempFolder folder;
  ExpectFailure(Must(Subprocess::Run({kPeers, "run", "redis", folder.path()})),
                "unknown peer 'redis'");
  ExpectFailure(Must(Subprocess::Run({kPeers, "java", folder / "Gone.java"})),
                "is not a Java source file");
}

}  // namespace
}  // namespace stoa::loadgen
