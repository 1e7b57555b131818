// Makes each process fail before each step of each operation. By default it
// takes a sample of the steps; STOA_CRASH_STRIDE=1 takes them all.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/recovery/inspection.h"
#include "tests/recovery/operations.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

constexpr int kDefaultStride = 41;

struct Failure {
  enum class Kind : uint8_t {
    kKill,
    kPause,  // Until the others have taken over, and written more.
    kPowerCut,
    kDoubleKill,  // kRegionServer, then kMaster.
    kGlitch,      // The next change to the disk fails, and the next message is
                  // lost.
  };

  std::string name;
  Kind kind = Kind::kKill;
  std::string victim;  // Whose steps count. Empty for all.

  bool hits_the_master() const { return victim.empty() || victim == kMaster; }
};

void PrintTo(const Failure& failure, std::ostream* out) {
  *out << failure.name;
}

using enum Failure::Kind;

// Lists the regions of "t" over and over.
class RegionLister {
 public:
  explicit RegionLister(LocalCluster& cluster)
      : thread_([&cluster](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            const auto regions = Regions(cluster, "t");
            EXPECT_TRUE(regions.ok() ? CoverAllRows(*regions)
                                     : absl::IsUnavailable(regions.status()))
                << regions.status();
            absl::SleepFor(absl::Milliseconds(1));
          }
        }) {}

 private:
  std::jthread thread_;
};

// One run of an operation, with a failure before one of its steps.
class Trial {
 public:
  Trial(const Operation& operation, const Failure& failure, int step)
      : operation_(operation), failure_(failure), step_(step), scene_(step) {}

  // False if the operation ended before that step.
  bool Run() {
    const std::function<absl::Status()> operation = operation_.prepare(scene_);
    const RegionLister lister(cluster_);
    cluster_.tripwire().Arm(failure_.victim, step_, [this] { Fail(); });
    std::future<absl::Status> writes =
        std::async(std::launch::async, [this] { return scene_.Write(); });
    std::future<absl::Status> result = std::async(std::launch::async, [&] {
      absl::Status status = operation();
      // Collecting what it leaves behind is part of it.
      EXPECT_TRUE(Eventually([this] { return failed_ || IsQuiet(); }));
      ended_ = true;
      return status;
    });
    EXPECT_TRUE(Eventually([this] { return failed_ || ended_; }));
    const std::string step = cluster_.tripwire().Disarm();
    SCOPED_TRACE(absl::StrCat("step ", step_, ", ", step));

    if (failed_) NoticeTheFailure();
    STOA_EXPECT_OK(writes.get());
    CheckService();
    if (failed_ && failure_.kind == kPause) WakeTheVictim();
    CheckOutcome(result.get());
    return failed_;
  }

 private:
  void Fail() {
    if (failure_.kind == kPowerCut) {
      cluster_.CutPower();
    } else if (failure_.kind == kDoubleKill) {
      cluster_.Kill(kRegionServer);
      cluster_.Kill(kMaster);
    } else if (failure_.kind == kGlitch) {
      cluster_.disk().Inject({.once = true});
      cluster_.network().Intercept(
          [fate = Fate::kLose](const Message&) mutable {
            return std::exchange(fate, Fate::kDeliver);
          });
    } else if (failure_.kind == kPause) {
      cluster_.Pause(failure_.victim);
    } else if (step_ % 2 == 0) {
      cluster_.Kill(failure_.victim);
    } else {
      cluster_.KillUnnoticed(failure_.victim);
    }
    failed_ = true;
  }

  // Only a power cut is followed by a restart.
  void NoticeTheFailure() {
    if (failure_.kind == kPowerCut) {
      cluster_.StartTheDead();
    } else if (!failure_.victim.empty()) {
      cluster_.Expire(failure_.victim);
    }
  }

  // A server that finds its session gone finishes what it is doing, and stops.
  void WakeTheVictim() {
    cluster_.Resume(failure_.victim);
    if (failure_.victim == kMaster) return;
    RegionServer& server = cluster_.server(failure_.victim);
    EXPECT_FALSE(server.CheckFitToServe().ok());
    server.Stop().IgnoreError();
  }

  bool IsQuiet() { return CheckNoLeaks(cluster_).ok(); }

  void CheckService() {
    STOA_EXPECT_OK(scene_.Write());
    STOA_EXPECT_OK(scene_.CheckData());
  }

  void CheckOutcome(const absl::Status& status) {
    cluster_.disk().ClearFaults();
    cluster_.network().Intercept(nullptr);
    STOA_ASSERT_OK(cluster_.AwaitHealth());
    if (!failed_ ||
        !(failure_.hits_the_master() || operation_.names_a_server)) {
      STOA_EXPECT_OK(status);
    }
    EXPECT_TRUE(failed_ || operation_.has_worked(scene_));
    const absl::StatusOr<std::string> shape = scene_.Shape();
    STOA_ASSERT_OK(shape);
    if (status.ok() || *shape != kFirstShape) {
      EXPECT_EQ(*shape, operation_.shape) << status;
    }
    STOA_EXPECT_OK(AwaitNoLeaks(cluster_));

    // Memory and open files could hide a loss.
    cluster_.CutPower();
    cluster_.StartTheDead();
    STOA_ASSERT_OK(cluster_.AwaitHealth());
    CheckService();
    // Each version of meta's own record clears up after those before it.
    EXPECT_TRUE(Eventually([this] {
      return Must(cluster_.disk().Mount()->List("meta")).size() == 1;
    }));
  }

  const Operation& operation_;
  const Failure& failure_;
  const int step_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> ended_ = false;
  Scene scene_;
  LocalCluster& cluster_ = scene_.cluster();
};

int Stride() {
  const char* const text = std::getenv("STOA_CRASH_STRIDE");
  int stride = kDefaultStride;
  EXPECT_TRUE(text == nullptr ||
              (absl::SimpleAtoi(text, &stride) && stride > 0))
      << "STOA_CRASH_STRIDE must be a positive number";
  return std::max(stride, 1);
}

// Otherwise the tests below could pass by crashing nothing.
TEST(StepsTest, EachOperationHasMany) {
  const Failure power_cut{.kind = kPowerCut};
  for (const Operation& operation : AllOperations()) {
    EXPECT_TRUE(Trial(operation, power_cut, operation.least_steps).Run())
        << operation.name;
  }
}

// The heir has no room for all of the log, so it flushes part of it first.
// Returns false if the recovery ends before that step.
bool CutPowerInALongReplay(int step) {
  constexpr int kRowsPerRegion = 30;
  LocalCluster cluster({.servers = 2, .masters = 1, .memory_bytes = 8 << 20});
  STOA_EXPECT_OK(cluster.admin().CreateTable(
      {.name = "t", .families = {{.name = "f"}}}, {"m"}));
  const Table table = Must(cluster.db().OpenTable("t"));
  for (int i = 0; i < kRowsPerRegion; ++i) {
    for (const char* prefix : {"a", "z"}) {
      STOA_EXPECT_OK(
          table.Apply(RowMutation(absl::StrCat(prefix, i))
                          .Set("f", "q", std::string(48 << 10, 'x'))));
    }
  }

  std::atomic<bool> failed = false;
  cluster.tripwire().Arm(kMetaServer, step, [&] {
    cluster.CutPower();
    failed = true;
  });
  cluster.Kill(kRegionServer);
  EXPECT_TRUE(Eventually([&] { return failed || CheckNoLeaks(cluster).ok(); }));
  SCOPED_TRACE(cluster.tripwire().Disarm());
  if (failed) {
    cluster.StartTheDead();
  } else {
    const auto regions = Must(cluster.admin().DescribeTable("t")).regions;
    EXPECT_GT(std::max(regions[0].stores[0].files, regions[1].stores[0].files),
              1);
  }
  EXPECT_EQ(Must(table.Aggregate(AggregateKind::kCount)).rows,
            2 * kRowsPerRegion);
  return failed;
}

TEST(ReplayTest, OneThatHasFlushedPartOfTheLogSurvivesASecondCrash) {
  const int stride = std::min(Stride(), 4);
  int step = 1;
  while (CutPowerInALongReplay(step) && !HasFailure()) step += stride;
}

using CrashTest = testing::TestWithParam<std::tuple<Operation, Failure>>;

TEST_P(CrashTest, LosesNothingAndHealsUnaided) {
  const auto& [operation, failure] = GetParam();
  const int stride = Stride();
  // Each test, and each --gtest_random_seed, has its own sample.
  const size_t offset =
      std::hash<std::string>()(operation.name + failure.name) +
      GTEST_FLAG_GET(random_seed);
  int step = 1 + static_cast<int>(offset % stride);
  while (Trial(operation, failure, step).Run() && !HasFailure()) step += stride;
  RecordProperty("steps", step);
}

INSTANTIATE_TEST_SUITE_P(
    Each, CrashTest,
    testing::Combine(testing::ValuesIn(AllOperations()),
                     testing::Values(Failure{"KillOwner", kKill, kRegionServer},
                                     Failure{"KillMeta", kKill, kMetaServer},
                                     Failure{"KillHeir", kKill, kSpareServer},
                                     Failure{"KillMaster", kKill, kMaster},
                                     Failure{"PauseOwner", kPause,
                                             kRegionServer},
                                     Failure{"PauseMeta", kPause, kMetaServer},
                                     Failure{"PauseMaster", kPause, kMaster},
                                     Failure{"KillOwnerAndMaster", kDoubleKill},
                                     Failure{"Glitch", kGlitch},
                                     Failure{"CutPower", kPowerCut})),
    [](const auto& info) {
      return std::get<0>(info.param).name + std::get<1>(info.param).name;
    });

}  // namespace
}  // namespace stoa::test
