#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/engine/file_name.h"
#include "tests/replicas/fixture.h"

namespace stoa::test {
namespace {

using FollowingTest = ReplicaTest;

TEST_F(FollowingTest, AWriteShowsOnlyOnceItIsDurable) {
  STOA_ASSERT_OK(Write("x", 1));
  cluster_.disk().HoldSyncs();
  auto written = std::async(std::launch::async, [&] { return Write("x", 2); });
  EXPECT_TRUE(Eventually([&] { return cluster_.disk().waiting_syncs() > 0; }));
  const absl::Duration logged = Uptime();
  TimelineRow found;
  EXPECT_TRUE(Eventually([&] {
    const absl::Duration asked = Uptime();
    found = Must(Replica(1).Get("x"));
    return found.staleness < asked - logged;  // It has heard news since.
  }));
  EXPECT_EQ(NumberIn(found.row), 1);
  cluster_.disk().ReleaseSyncs();
  STOA_EXPECT_OK(written.get());
  EXPECT_TRUE(ComesToShow(1, "x", 2));
}

TEST_F(FollowingTest, ReplacedFilesStayUntilSecondariesLetGoOrAreGone) {
  const auto files = [this, folder = RegionFolder(Region().id)] {
    return Must(cluster_.disk().Mount()->List(folder));
  };
  const auto has_any_of = [&](const std::vector<std::string>& names) {
    const std::vector<std::string> now = files();
    return std::ranges::find_first_of(now, names) != now.end();
  };
  const std::string server = ServerOf(1);
  int64_t number = 0;
  for (const bool dies : {false, true}) {
    // After the flush, so the secondary has the files once it shows "y".
    STOA_ASSERT_OK(Write("x", ++number));
    STOA_ASSERT_OK(admin().Compact("t", Compaction::kMajor));
    STOA_ASSERT_OK(Write("y", number));
    ASSERT_TRUE(ComesToShow(1, "y", number));
    const std::vector<std::string> old = files();

    CutOff({server});
    STOA_ASSERT_OK(Write("x", number + 10));
    STOA_ASSERT_OK(admin().Compact("t", Compaction::kMajor));
    STOA_ASSERT_OK(Write("y", number + 10));
    ASSERT_TRUE(ComesToShow(2, "y", number + 10));
    absl::SleepFor(absl::Milliseconds(400));  // Time to let go too early.
    STOA_ASSERT_OK(admin().Compact("t", Compaction::kMinor));
    EXPECT_TRUE(has_any_of(old));
    EXPECT_EQ(NumberIn(Must(Replica(1).Get("x")).row), number);

    dies ? cluster_.Kill(server) : CutOff({});
    EXPECT_TRUE(Eventually([&] { return !has_any_of(old); }));
  }
}

TEST_F(FollowingTest, SecondariesFollowTheSchema) {
  STOA_ASSERT_OK(Write("x", 1));
  ASSERT_TRUE(ComesToShow(1, "x", 1));
  STOA_ASSERT_OK(admin().AlterTable(
      "t", {.add_families = {{"a"}, {"c"}}, .drop_families = {"a"}}));
  STOA_ASSERT_OK(table_.Apply(RowMutation("x").Set("c", "q", "new")));
  const Row expected = Must(table_.Get("x")).value();
  EXPECT_FALSE(expected.Find("a", "n"));
  EXPECT_TRUE(Eventually([&] {
    return Must(Replica(1).Get("x")).row->cells().bytes() ==
           expected.cells().bytes();
  }));
}

TEST_F(FollowingTest, ANewSecondaryAnswersNothingUntilItHasCaughtUp) {
  STOA_ASSERT_OK(Write("x", 1));
  ASSERT_TRUE(ComesToShow(1, "x", 1));
  SetReplicas(1);
  // The write is in no file, and the flush that would put it there fails.
  cluster_.disk().Inject({DiskOperation::kCreate, RegionFolder(Region().id)});
  SetReplicas(2);
  EXPECT_FALSE(
      Replica(1).Get("x", {}, {.timeout = absl::Milliseconds(600)}).ok());
  cluster_.disk().ClearFaults();
  EXPECT_EQ(NumberIn(Must(Replica(1).Get("x")).row), 1);
}

class TightMemoryTest : public ReplicaTest {
 protected:
  // Secondaries get about 1.5 MB, and feeds 400 kB.
  TightMemoryTest() : ReplicaTest({.memory_bytes = 16 << 20}) {}

  absl::Status Add32KiB() {
    return table_.Apply(RowMutation(absl::StrCat("row", rows_++))
                            .Set("a", "v", std::string(32 << 10, 'v')));
  }
  int CountRows(int replica) const {
    int rows = 0;
    for (const auto& row : Replica(replica).Scan()) rows += row.ok() ? 1 : 0;
    return rows;
  }

  int rows_ = 0;
};

TEST_F(TightMemoryTest, AStoppedSecondaryHoldsUpNoWriterAndReloads) {
  const std::string server = ServerOf(1);
  CutOff({server});
  while (rows_ < 32) STOA_ASSERT_OK(Add32KiB());
  EXPECT_EQ(CountRows(1), 0);
  CutOff({});
  EXPECT_TRUE(Eventually([&] { return CountRows(1) == rows_; }));
  EXPECT_GT(Region().stores[0].files, 0) << "the feed had no bound";
}

TEST_F(TightMemoryTest, ASecondaryThatIsShortOfMemoryHasThePrimaryFlush) {
  SetReplicas(2);
  // No gap opens, and the primary alone would flush at 3.7 MB.
  for (int i = 1; i <= 64; ++i) {
    STOA_ASSERT_OK(Add32KiB());
    STOA_ASSERT_OK(Write("x", i));
    ASSERT_TRUE(ComesToShow(1, "x", i));
  }
  EXPECT_EQ(CountRows(1), rows_ + 1);
  EXPECT_GT(Region().stores[0].files, 0);
}

// One thread counts up in two rows, and one for each secondary watches it.
class WatchedTest : public ReplicaTest {
 protected:
  WatchedTest() : ReplicaTest({.servers = 4}, /*replicas=*/2) {
    threads_.emplace_back([this] {
      for (int64_t next = 1; !stopping_; ++next) {
        attempted_ = next;
        for (const char* row : kRows) STOA_EXPECT_OK(Write(row, next));
        absl::SleepFor(absl::Microseconds(200));
      }
    });
  }
  ~WatchedTest() override {
    stopping_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

  void Watch(int replica) {
    threads_.emplace_back([this, replica] {
      std::array<int64_t, 2> last = {};
      const auto note = [&](size_t row, int64_t number) {
        EXPECT_GE(number, last[row]) << "replica " << replica << " went back";
        last[row] = number;
      };
      while (!stopping_ && !HasFailure()) {
        for (size_t i = 0; i < kRows.size(); ++i) {
          const auto found = Replica(replica).Get(kRows[i]);
          STOA_ASSERT_OK(found);
          note(i, NumberIn(found->row));
        }
        for (const auto& row : Replica(replica).Scan()) {
          STOA_ASSERT_OK(row);
          note(row->key() == kRows[0] ? 0 : 1, NumberIn(*row));
        }
        seen_[replica] = std::ranges::min(last);
      }
    });
    watched_.push_back(replica);
  }

  // Until each watcher has seen a write that began after this call.
  void AwaitProgress() {
    const int64_t mark = attempted_;
    for (const int replica : watched_) {
      ASSERT_TRUE(
          Eventually([&] { return seen_[replica] > mark || HasFailure(); }));
    }
  }

 private:
  static constexpr std::array<const char*, 2> kRows = {"c", "x"};

  std::atomic<bool> stopping_ = false;
  std::atomic<int64_t> attempted_ = 0;
  std::array<std::atomic<int64_t>, 3> seen_ = {};
  std::vector<int> watched_;
  std::vector<std::thread> threads_;
};

TEST_F(WatchedTest, MoreReplicasThenASplitThenASecondaryDies) {
  Watch(1);
  AwaitProgress();
  auto split =
      std::async(std::launch::async, [&] { return admin().Split("t", "m"); });
  SetReplicas(3);
  Watch(2);
  STOA_ASSERT_OK(split.get());
  AwaitProgress();
  ExpectSecondaries(2);

  const std::string victim = ServerOf(1);
  cluster_.Kill(victim);
  AwaitProgress();
  ExpectSecondaries(2);
  EXPECT_NE(ServerOf(1), victim);
}

TEST_F(WatchedTest, NoReplicaGoesBackThroughFlushesMovesAndRecoveries) {
  SetReplicas(3);
  Watch(1);
  Watch(2);
  const auto then = [this](const absl::Status& step) {
    STOA_EXPECT_OK(step);
    AwaitProgress();
  };
  for (int round = 0; round < 2; ++round) {
    then(admin().Flush("t"));
    then(admin().Compact("t", Compaction::kMajor));
    then(admin().Move("t", Region().id, ServerOf(1)));
    then(admin().Split("t", "m"));
    cluster_.Kill(ServerOf(0));
    cluster_.StartTheDead();
    then(cluster_.AwaitHealth());
    then(admin().Merge("t", Region(0).id, Region(1).id));
    const std::string drained = ServerOf(2);
    then(admin().Drain(drained, true));
    then(admin().Drain(drained, false));
  }
  ExpectSecondaries(2);
}

}  // namespace
}  // namespace stoa::test
