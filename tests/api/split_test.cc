#include <atomic>
#include <functional>
#include <future>
#include <thread>

#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

class SplitTest : public DatabaseTest {
 protected:
  // Returns the keys.
  Strings Fill(int rows, size_t value_bytes) {
    Strings keys;
    for (int i = 0; i < rows; ++i) {
      Apply(Put(keys.emplace_back(Key(i)), Noise(value_bytes, i)));
    }
    Flush();
    return keys;
  }

  void ExpectValues(int first, int end, size_t value_bytes) {
    for (int i = first; i < end; ++i) {
      ASSERT_TRUE(Read(Key(i)) == "f:q=" + Noise(value_bytes, i)) << i;
    }
    EXPECT_EQ(Keys().size(), end - first);
  }

  std::vector<RegionStatus> Regions() {
    return Must(admin().DescribeTable("t")).regions;
  }

  // Also checks that the regions leave no hole and do not overlap.
  Strings Starts() {
    Strings starts;
    std::string stop;
    for (const RegionStatus& region : Regions()) {
      EXPECT_EQ(region.range.start, stop);
      starts.push_back(region.range.start);
      stop = region.range.stop;
    }
    EXPECT_EQ(stop, "");
    return starts;
  }

  void Split(const std::string& key) {
    STOA_ASSERT_OK(admin().Split("t", key));
  }

  absl::Status TryMerge(size_t low = 0) {
    const std::vector<RegionStatus> regions = Regions();
    return admin().Merge("t", regions.at(low).id, regions.at(low + 1).id);
  }
  void Merge(size_t low = 0) { STOA_ASSERT_OK(TryMerge(low)); }

  void Set(const std::string& attribute, int64_t bytes) {
    STOA_ASSERT_OK(admin().AlterTable(
        "t", {.attributes = {{attribute, absl::StrCat(bytes)}}}));
  }

  // Splits and merges until the result is destroyed. No other thread may.
  std::jthread KeepReshaping(int rows) {
    return std::jthread([this, rows](const std::stop_token& token) {
      for (; !token.stop_requested(); ++reshapes_) {
        const int round = reshapes_;
        const absl::Status status =
            round % 6 < 3 ? admin().Split("t", Key(round * 7 % rows))
                          : TryMerge(round % 6 == 3 ? 1 : 0);
        STOA_ASSERT_OK(status);
      }
    });
  }

  // Runs `change` again and again, with an I/O error or a power cut one step
  // later each time, until it has long been over by then.
  void SabotageEachStep(const Strings& before, const Strings& after,
                        absl::FunctionRef<absl::Status()> change) {
    int step = 0;
    for (int late_cuts = 0; late_cuts < 5; ++step) {
      for (const bool cuts_power : {false, true}) {
        SCOPED_TRACE(absl::StrCat("step ", step, ", power cut ", cuts_power));
        ReplaceDisk(step);
        Create({{.name = "f", .mob = true, .mob_threshold_bytes = 100}},
               {before.begin() + 1, before.end()});
        Fill(10, 200);
        for (const int i : {0, 9}) Apply(Put(Key(i), Noise(200, i)));
        if (cuts_power) {
          disk_->CutPowerAfter(step);
        } else {
          disk_->Inject({.after = step, .once = true});
        }
        const bool done = change().ok();
        if (cuts_power) late_cuts = done ? late_cuts + 1 : 0;
        disk_->ClearFaults();
        if (!cuts_power) ExpectValues(0, 10, 200);
        CutPowerAndRestart();
        ExpectValues(0, 10, 200);
        EXPECT_THAT(Starts(), testing::AnyOf(after, done ? after : before));
      }
    }
    EXPECT_GT(step, 10);
  }

  std::atomic<int> reshapes_ = 0;
};

TEST_F(SplitTest, NeedsNoRoomForACopy) {
  Create();
  Fill(2000, 1000);
  disk_->SetCapacity(disk_->used_bytes() + 200'000);
  Split(Key(1000));
  EXPECT_THAT(Starts(), ElementsAre("", Key(1000)));
  ExpectValues(0, 2000, 1000);
  Merge();
  EXPECT_THAT(Starts(), ElementsAre(""));
  ExpectValues(0, 2000, 1000);
}

TEST_F(SplitTest, ARegionThatCannotBeFlushedStaysWholeAndReadable) {
  Create();
  Fill(9, 100);
  Apply(Put(Key(9), Noise(100, 9)));
  disk_->Inject({.path_part = ".hfile"});
  STOA_EXPECT_ERROR(admin().Split("t", Key(5)), kUnavailable, ".hfile");
  EXPECT_THAT(Starts(), ElementsAre(""));
  STOA_ASSERT_OK(table().Get(Key(9), {}, {.timeout = absl::Seconds(5)}));
  disk_->ClearFaults();
  Split(Key(5));
  ExpectValues(0, 10, 100);
}

TEST_F(SplitTest, TheParentsFilesGoByThemselves) {
  Create();
  Fill(200, 1000);
  const TableStatus parent = Must(admin().DescribeTable("t"));
  ASSERT_THAT(FilesOnDisk(parent, ""), testing::Not(IsEmpty()));
  Split("");
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(parent, "").empty(); }));
  EXPECT_LT(Store().file_bytes, 250'000);
  AtEveryStage([&] { ExpectValues(0, 200, 1000); });
}

TEST_F(SplitTest, WithNoKeyEachRegionOfSeveralRowsIsHalved) {
  Create({{"f"}}, {"s", "t"});
  for (int i = 0; i < 100; ++i) Apply(Put(Key(i)));
  Apply(Put("single"));
  Split("");
  EXPECT_THAT(Starts(), ElementsAre("",
                                    testing::AllOf(testing::Gt(Key(44)),
                                                   testing::Lt(Key(56))),
                                    "s", "t"));
}

TEST_F(SplitTest, RefusesWhatItCannotDo) {
  Create({{"f"}}, {"b", "c"});
  const std::vector<RegionStatus> regions = Regions();
  STOA_EXPECT_ERROR(admin().Split("t", "b"), kAlreadyExists, "'b'");
  STOA_EXPECT_ERROR(admin().Split("t", std::string(40'000, 'k')),
                    kInvalidArgument, "key");
  STOA_EXPECT_ERROR(admin().Split("other", "a"), kNotFound, "other");
  STOA_EXPECT_ERROR(admin().Merge("t", regions[0].id, regions[2].id),
                    kInvalidArgument, "neighbours");
  STOA_EXPECT_ERROR(admin().Merge("t", regions[0].id, regions[0].id),
                    kInvalidArgument, "neighbours");
  STOA_EXPECT_ERROR(admin().Merge("t", regions[0].id, 999), kNotFound, "999");
  STOA_ASSERT_OK(admin().DisableTable("t"));
  STOA_EXPECT_ERROR(admin().Split("t", "a"), kFailedPrecondition, "disabled");
  EXPECT_THAT(Starts(), ElementsAre("", "b", "c"));
}

TEST_F(SplitTest, RegionsSplitBySizeAndNoFurther) {
  Create();
  Fill(3000, 1000);
  Set("MAX_FILESIZE", 1 << 20);
  ASSERT_TRUE(Eventually([&] { return Starts().size() >= 4; }));
  ASSERT_TRUE(Eventually([&] { return Store().file_bytes < 3'500'000; }));
  EXPECT_EQ(Starts().size(), 4);
  ExpectValues(0, 3000, 1000);
}

TEST_F(SplitTest, EmptyNeighboursMerge) {
  Create({{"f"}}, {"a", "b", "c", "d"});
  Merge(1);
  EXPECT_THAT(Starts(), ElementsAre("", "a", "c", "d"));
  Apply(Put("b"));
  Set("MERGE_FILESIZE", 1 << 20);
  EXPECT_TRUE(Eventually([&] { return Starts().size() == 1; }));
  EXPECT_THAT(Keys(), ElementsAre("b"));
}

TEST_F(SplitTest, DeletedRowsStayDeletedWhenDaughtersMerge) {
  Create();
  Fill(4, 10);
  Split(Key(2));
  Apply(RowMutation(Key(0)).DeleteRow());
  Compact();
  Apply(RowMutation(Key(3)).DeleteRow());
  Merge();
  AtEveryStage([&] { ExpectValues(1, 3, 10); });
}

TEST_F(SplitTest, ARetryCountsOnceAndGetsItsFirstAnswer) {
  Create();
  const std::function<void()> interludes[] = {[&] { Split("m"); },
                                              [&] { Merge(); },
                                              [&] {
                                                Split("m");
                                                Split("b");
                                                CutPowerAndRestart();
                                              },
                                              [&] {
                                                Merge(1);
                                                Compact();
                                                Merge();
                                                Restart();
                                              }};
  const Table& t = remote();
  int64_t count = 0;
  for (const auto& interlude : interludes) {
    network_->Script({Fault::kDropReplyLater, Fault::kDropReplyLater});
    std::vector<std::future<absl::StatusOr<int64_t>>> answers;
    for (const char* row : {"a", "z"}) {
      answers.push_back(std::async(std::launch::async, [&t, row] {
        return t.Increment(row, "f", "n", 1);
      }));
    }
    ASSERT_TRUE(Eventually([&] { return network_->delayed() == 2; }));
    for (const char* row : {"a", "z"}) Must(t.Increment(row, "f", "n", 10));
    interlude();
    network_->DeliverDelayed();
    for (auto& answer : answers) EXPECT_EQ(Must(answer.get()), count + 1);
    count += 11;
    EXPECT_EQ(Counter("a", "n"), count);
    EXPECT_EQ(Counter("z", "n"), count);
  }
}

TEST_F(SplitTest, CountersStayExactOnABadNetwork) {
  constexpr int kRows = 20;
  Create();
  const Table& t = remote();
  network_->Randomize(1, 10);
  std::atomic<int64_t> acknowledged = 0;
  {
    const std::jthread reshaper = KeepReshaping(kRows);
    const auto increment = [&] {
      for (int i = 0; reshapes_ < 60 && !HasFailure(); ++i, ++acknowledged) {
        STOA_ASSERT_OK(t.Increment(Key(i % kRows), "f", "n", 1));
      }
    };
    const std::jthread writers[] = {std::jthread(increment),
                                    std::jthread(increment),
                                    std::jthread(increment)};
  }
  EXPECT_GT(acknowledged, 0);
  EXPECT_EQ(Must(table().Aggregate(AggregateKind::kCounters)).sum,
            acknowledged.load());
}

TEST_F(SplitTest, AnOpenScanGoesOnInTheNewRegions) {
  options_.tuning.max_page_bytes = 100;
  Create();
  Strings expected = Fill(100, 10);
  for (const bool reverse : {false, true}) {
    Strings keys;
    for (const auto& row : table().Scan({.reverse = reverse})) {
      keys.emplace_back(row.value().key());
      // Behind it, ahead of it, and where it stands.
      if (keys.size() == 20) Split(expected[10]);
      if (keys.size() == 30) Split(expected[70]);
      if (keys.size() == 40) Split(expected[39]);
      if (keys.size() >= 50 && keys.size() % 20 == 10) Merge();
    }
    EXPECT_EQ(keys, expected);
    std::ranges::reverse(expected);
  }
}

TEST_F(SplitTest, ScansAndAggregatesSeeEachRowOnce) {
  constexpr int kRows = 200;
  options_.tuning.max_page_bytes = 200;
  options_.tuning.scan_heartbeat = absl::ZeroDuration();
  Create();
  const Strings keys = Fill(kRows, 8);
  const Strings backwards(keys.rbegin(), keys.rend());
  const Totals totals = Must(table().Aggregate(AggregateKind::kCounters));
  const std::jthread reshaper = KeepReshaping(kRows);
  while (reshapes_ < 120 && !HasFailure()) {
    EXPECT_EQ(Keys(), keys);
    EXPECT_EQ(Keys({.reverse = true}), backwards);
    EXPECT_EQ(Keys({.limit = 150}).size(), 150);
    const Totals now = Must(table().Aggregate(AggregateKind::kCounters));
    EXPECT_EQ(now.rows, kRows);
    EXPECT_EQ(now.sum, totals.sum);
    EXPECT_LE(Starts().size(), 4);
  }
}

TEST_F(SplitTest, MobValuesSurviveAndTheirSpaceComesBack) {
  constexpr size_t kValueBytes = 200'000;
  Create({{.name = "f", .mob = true}});
  Fill(10, kValueBytes);
  const TableStatus parent = Must(admin().DescribeTable("t"));
  Split(Key(7));
  EXPECT_EQ(FilesOnDisk(parent, ".mob").size(), 1);
  AtEveryStage([&] { ExpectValues(0, 10, kValueBytes); });

  for (int i = 0; i < 6; ++i) Apply(RowMutation(Key(i)).DeleteRow());
  Compact();
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(parent, "").empty(); }));
  Merge();
  AtEveryStage([&] { ExpectValues(6, 10, kValueBytes); });
  EXPECT_LT(Store().mob_file_bytes, 5 * kValueBytes);
}

TEST_F(SplitTest, ASplitThatFailsAtAnyStepIsWholeOrUndone) {
  SabotageEachStep({""}, {"", Key(5)},
                   [&] { return admin().Split("t", Key(5)); });
}

TEST_F(SplitTest, AMergeThatFailsAtAnyStepIsWholeOrUndone) {
  SabotageEachStep({"", Key(5)}, {""}, [&] {
    STOA_ASSIGN_OR_RETURN(const TableStatus status, admin().DescribeTable("t"));
    return admin().Merge("t", status.regions[0].id, status.regions[1].id);
  });
}

}  // namespace
}  // namespace stoa::test
