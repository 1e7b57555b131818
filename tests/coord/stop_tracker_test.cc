#include "db/coord/zookeeper/stop_tracker.h"

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "db/coord/zookeeper/layout.h"

namespace stoa::zk {
namespace {

constexpr char kNode[] = "servers/a@h:1";

int64_t At(double seconds) { return After(absl::Seconds(seconds), 0); }

// Server `a` has a lease of 5 s, and its renewal was seen at 100 s.
class StopTrackerTest : public testing::Test {
 protected:
  StopTrackerTest() {
    List({"a@h:1"}, 1, 0);
    Read(/*writes=*/7, /*connection=*/1, 100);
  }

  void List(std::vector<std::string> children, uint32_t changes, double when) {
    tracker_.SawListing({.children = std::move(children),
                         .birth = birth_,
                         .child_changes = changes},
                        At(when));
  }
  void Read(int writes, uint64_t connection, double when) {
    tracker_.SawServer(kNode,
                       {.data = EncodeLease(absl::Seconds(5)),
                        .writes = writes,
                        .connection = connection},
                       At(when));
  }
  void ExpectStopAt(const std::string& name, double when) {
    for (const double now : {when - 0.01, when + 0.2}) {
      EXPECT_FALSE(tracker_.HasStopped(name));
      tracker_.Settle(tracker_.Due(At(now)), {}, At(now));
    }
    EXPECT_TRUE(tracker_.HasStopped(name));
  }

  StopTracker tracker_;
  Znode::Birth birth_ = {1, 1};
};

TEST_F(StopTrackerTest, CountsFromTheLastRenewalSoAnExpiryAddsNoWait) {
  tracker_.SawEvent(kNode, {.removed = true, .connection = 1});
  List({}, 2, 103);
  ExpectStopAt("a", 105);
}

TEST_F(StopTrackerTest, CountsFromTheRemovalAfterARenewalThatWasNotRead) {
  tracker_.SawEvent(kNode, {.removed = false, .connection = 1});
  List({}, 2, 103);
  ExpectStopAt("a", 108);
}

TEST_F(StopTrackerTest, CountsFromTheRemovalAfterAReconnection) {
  tracker_.SawEvent(kNode, {.removed = true, .connection = 2});
  List({}, 2, 103);
  ExpectStopAt("a", 108);
}

TEST_F(StopTrackerTest, ReadingTheSameRenewalAgainAddsNoWait) {
  EXPECT_EQ(tracker_.Unwatched(2), std::vector<std::string>{kNode});
  Read(7, 2, 102);
  tracker_.SawEvent(kNode, {.removed = true, .connection = 2});
  List({}, 2, 103);
  ExpectStopAt("a", 105);
}

TEST_F(StopTrackerTest, WaitsTheLongestLeaseForAServerThatWasNeverRead) {
  List({"a@h:1", "b@h:2"}, 2, 101);
  List({"a@h:1"}, 3, 102);
  ExpectStopAt("b", 112);
}

TEST_F(StopTrackerTest, UnknownNamesShareOneWaitFromTheFirstListing) {
  EXPECT_FALSE(tracker_.Ask("x", At(2)));
  ExpectStopAt("x", 10);
  EXPECT_FALSE(tracker_.Ask("y", At(11)));
  ExpectStopAt("y", 12);
}

TEST_F(StopTrackerTest, AServerThatCameAndWentUnseenRestartsThatWait) {
  List({"a@h:1"}, 3, 101);
  EXPECT_FALSE(tracker_.Ask("x", At(102)));
  ExpectStopAt("x", 111);
}

TEST_F(StopTrackerTest, ANewFolderRestartsThatWait) {
  birth_ = {1, 2};
  List({}, 2, 101);
  EXPECT_FALSE(tracker_.Ask("x", At(102)));
  ExpectStopAt("x", 111);
}

TEST_F(StopTrackerTest, StopsOnlyAnAbsentServerThatIsBarredOrHasLeft) {
  EXPECT_FALSE(tracker_.Settle({"a"}, {"a"}, At(500)));
  List({}, 2, 501);
  EXPECT_FALSE(tracker_.Settle({}, {}, At(900)));
  EXPECT_TRUE(tracker_.Settle({}, {"a"}, At(501)));
}

TEST_F(StopTrackerTest, ForgetsTheOldestNames) {
  for (int i = 0; i < 20000; ++i) {
    const std::string name = absl::StrCat("x", i);
    tracker_.Ask(name, At(100));
    tracker_.Settle({name}, {}, At(200));
  }
  EXPECT_FALSE(tracker_.HasStopped("x0"));
  EXPECT_TRUE(tracker_.HasStopped("x19999"));
}

}  // namespace
}  // namespace stoa::zk
