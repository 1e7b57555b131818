#include <limits>

#include "db/base/latch.h"
#include "stoa/buffered_writer.h"
#include "stoa/limits.h"
#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

class WriteTest : public DatabaseTest {
 protected:
  WriteTest() { Create({{"f"}, {"g"}}, {"m"}); }

  bool Passes(const char* row, std::string value, CompareOp op) {
    return Must(table().Mutate(RowMutation(row)
                                   .If(std::move(value), op, "f", "q")
                                   .Set("g", "touched", "v")))
        .applied;
  }
};

TEST_F(WriteTest, ReadsSelectFamiliesAndColumns) {
  Apply(RowMutation("r")
            .Set("g", "a", "3")
            .Set("f", "b", "2")
            .Set("f", "a", "1"));
  AtEveryStage([&] {
    EXPECT_EQ(Read("r"), "f:a=1 f:b=2 g:a=3");
    EXPECT_EQ(Read("r", {.columns = {{"g"}, {"f", "b"}}}), "f:b=2 g:a=3");
    EXPECT_EQ(Read("r", {.columns = {{"f", "a"}, {"f"}, {"f", "a"}}}),
              "f:a=1 f:b=2");
    EXPECT_FALSE(Must(table().Get("r", {.columns = {{"f", "c"}}})));
    EXPECT_FALSE(Must(table().Get("other")));
    EXPECT_TRUE(Must(table().Exists("r", {.columns = {{"g"}}})));
    EXPECT_FALSE(Must(table().Exists("r", {.columns = {{"g", "b"}}})));
  });
}

TEST_F(WriteTest, KeysQualifiersAndValuesAreAnyBytes) {
  const Strings bytes = {std::string(1, '\0'),
                         std::string(2, '\0'),
                         "\x7F",
                         "\x80",
                         "\xFF",
                         std::string(limits::kRowKeyBytes, '\xFF')};
  for (const std::string& each : bytes) {
    Apply(RowMutation(each).Set("f", each, each).Set("f", "", ""));
  }
  AtEveryStage([&] {
    EXPECT_TRUE(Keys() == bytes);
    EXPECT_TRUE(Keys({.reverse = true}) ==
                Strings(bytes.rbegin(), bytes.rend()));
    for (const std::string& each : bytes) {
      EXPECT_TRUE(Read(each) == absl::StrCat("f:= f:", each, "=", each));
    }
  });
}

TEST_F(WriteTest, BadRequestsNameTheirCauseAndWriteNothing) {
  const auto refused = [&](RowMutation mutation, const char* cause) {
    STOA_EXPECT_ERROR(table().Apply(std::move(mutation)), kInvalidArgument,
                      cause);
  };
  refused(Put("r").Set("nope", "q", "v"), "nope");
  refused(Put("r").DeleteFamily("nope"), "nope");
  refused(Put("r").IfAbsent("nope", "q"), "nope");
  refused(Put("r", "v", -5), "timestamp");
  refused(Put("r").Add(Edit{Edit::Kind::kIncrement, "f", "n", "abc"}), "");
  refused(RowMutation("r"), "edit");
  STOA_EXPECT_ERROR(table().Get("r", {.columns = {{"nope"}}}), kInvalidArgument,
                    "nope");
  STOA_EXPECT_ERROR(table().Get("r", {.versions = 0}), kInvalidArgument,
                    "version");
  STOA_EXPECT_ERROR(table().Get("r", {.time = {9, 3}}), kInvalidArgument,
                    "time");
  EXPECT_THAT(Keys(), IsEmpty());
}

TEST_F(WriteTest, AValuePastTheLimitIsRefusedAndTheHandleStaysUsable) {
  const std::string largest(limits::kDefaultValueBytes, 'v');
  STOA_EXPECT_ERROR(remote().Apply(Put("r", std::string(17 << 20, 'v'))),
                    kInvalidArgument, "10485760");
  EXPECT_EQ(network_->calls(), 1);
  STOA_ASSERT_OK(remote().Apply(Put("r", largest)));
  STOA_EXPECT_ERROR(table().Apply(RowMutation("r").Append("f", "q", "v")),
                    kInvalidArgument, "10485760");
  Flush();
  EXPECT_TRUE(Read("r") == "f:q=" + largest);

  STOA_ASSERT_OK(
      admin().AlterTable("t", {.attributes = {{"MAX_VALUE_SIZE", "3"}}}));
  STOA_EXPECT_ERROR(table().Apply(Put("r", "four")), kInvalidArgument, "3");
}

TEST_F(WriteTest, QualifiersLargerThanAnIndexBlockFlushToABoundedSize) {
  options_.tuning.index_block_bytes = 1024;
  Restart();
  const std::string stem(limits::kQualifierBytes - Key(0).size(), 'q');
  for (int i = 0; i < 50; ++i) {
    Apply(RowMutation("r").Set("f", stem + Key(i), "v"));
  }
  STOA_EXPECT_ERROR(
      table().Apply(RowMutation("r").Set("f", stem + Key(0) + "q", "v")),
      kInvalidArgument, "32767");
  Flush();
  EXPECT_LT(Store().file_bytes, 4 * 50 * limits::kQualifierBytes);
  EXPECT_TRUE(Must(table().Exists("r", {.columns = {{"f", stem + Key(37)}}})));
}

TEST_F(WriteTest, IncrementsAndAppendsSpanFamilies) {
  const auto change = [&] {
    return Must(table().Mutate(RowMutation("r")
                                   .Increment("g", "n", -2)
                                   .Increment("f", "n", 5)
                                   .Append("f", "log", "ab")
                                   .Set("f", "plain", "v")))
        .values;
  };
  change();
  Flush();
  const Row values = change();
  EXPECT_EQ(values.Int64("f", "n"), 10);
  EXPECT_EQ(values.Int64("g", "n"), -4);
  EXPECT_EQ(values.Value("f", "log"), "abab");
  EXPECT_EQ(std::distance(values.begin(), values.end()), 3);
}

TEST_F(WriteTest, TwoIncrementsOfOneColumnInOneMutationAddUp) {
  const WriteResult result = Must(table().Mutate(
      RowMutation("r").Increment("f", "n", 1).Increment("f", "n", 10)));
  EXPECT_EQ(result.values.Int64("f", "n"), 11);
  AtEveryStage([&] { EXPECT_EQ(Counter("r", "n"), 11); });
}

TEST_F(WriteTest, IncrementsStayExactWhileTheClockStepsBack) {
  Timestamp last = 0;
  for (int i = 1; i <= 60; ++i) {
    clock_.Advance(absl::Seconds(i % 3 == 0 ? 1 : -2));
    if (i % 10 == 0) Flush();
    if (i % 25 == 0) CutPowerAndRestart();
    const Row values =
        Must(table().Mutate(RowMutation("r").Increment("f", "n", 1))).values;
    ASSERT_EQ(values.Int64("f", "n"), i);
    ASSERT_GE((*values.begin()).timestamp(), last);
    last = (*values.begin()).timestamp();
  }
}

TEST_F(WriteTest, AnIncrementAfterADeleteCountsFromZero) {
  for (const Timestamp up_to : {kLatest, kStart + 1'000'000}) {
    for (int i = 0; i < 20; ++i) {
      Apply(RowMutation("r").DeleteRow(up_to));
      ASSERT_EQ(Must(table().Increment("r", "f", "n", 1)), 1);
      ASSERT_EQ(Must(table().Increment("r", "f", "n", 1)), 2);
    }
  }
  AtEveryStage([&] { EXPECT_EQ(Counter("r", "n"), 2); });
}

TEST_F(WriteTest, CountersAreEightBytesWrapAndStartAtZero) {
  Apply(Put("narrow", "1234"));
  STOA_EXPECT_ERROR(table().Increment("narrow", "f", "q", 1),
                    kFailedPrecondition,
                    "Field is not a long, it's 4 bytes wide");
  STOA_EXPECT_ERROR(
      table().Apply(
          RowMutation("narrow").Set("g", "q", "v").Increment("f", "q", 1)),
      kFailedPrecondition, "");
  EXPECT_EQ(Read("narrow"), "f:q=1234");

  Apply(Put("r", EncodeInt64(std::numeric_limits<int64_t>::max())));
  EXPECT_EQ(Must(table().Increment("r", "f", "q", 1)),
            std::numeric_limits<int64_t>::min());
  EXPECT_EQ(Must(table().Increment("r", "f", "n", 0)), 0);
  EXPECT_EQ(Counter("r", "n"), 0);
}

TEST_F(WriteTest, ConditionsCompareAsInHBase) {
  using enum CompareOp;
  Apply(Put("full", "2000"));
  Apply(Put("empty", ""));
  EXPECT_TRUE(Passes("full", "1000", kLess));
  EXPECT_FALSE(Passes("full", "4000", kLess));
  for (const CompareOp op :
       {kLess, kLessOrEqual, kEqual, kNotEqual, kGreaterOrEqual, kGreater}) {
    SCOPED_TRACE(static_cast<int>(op));
    EXPECT_EQ(Passes("full", "2000", op),
              op == kEqual || op == kLessOrEqual || op == kGreaterOrEqual);
    EXPECT_EQ(Passes("missing", "", op), op != kNotEqual);
    EXPECT_EQ(Passes("empty", "", op), op != kNotEqual);
    EXPECT_EQ(Passes("full", "", op), op == kNotEqual);
    EXPECT_FALSE(Passes("missing", "1", op));
  }
}

TEST_F(WriteTest, EveryConditionMustHoldForAnyEditToApply) {
  Apply(Put("r", "paid").Set("g", "old", "v"));
  const auto ship = [](const char* expected) {
    return RowMutation(RowMutation("r")
                           .IfPresent("g", "old")
                           .IfEquals("f", "q", expected)
                           .Set("f", "q", "shipped")
                           .DeleteColumn("g", "old")
                           .Increment("f", "n", 1));
  };
  STOA_EXPECT_ERROR(table().Apply(ship("open")), kAborted, "condition");
  EXPECT_EQ(Read("r"), "f:q=paid g:old=v");
  Apply(ship("paid"));
  EXPECT_EQ(Read("r"), "f:n=" + EncodeInt64(1) + " f:q=shipped");
}

TEST_F(WriteTest, AConditionMayBeAFilter) {
  const Filter paid = Must(Filter::Parse("ValueFilter(=, 'binary:paid')"));
  STOA_EXPECT_ERROR(table().Apply(Put("r").IfMatches(paid)), kAborted, "");
  Apply(RowMutation("r").Set("g", "any", "paid"));
  STOA_EXPECT_OK(table().Apply(Put("r").IfMatches(paid)));
}

TEST_F(WriteTest, BatchesHaveAResultForEachItem) {
  const auto writes = table().MutateBatch(
      {Put("a", "1"), RowMutation("z").Set("nope", "q", "v"),
       RowMutation("a").Append("f", "q", "2"), Put("a").IfAbsent("f", "q"),
       Put("z", "3")});
  EXPECT_TRUE(Must(writes[0]).applied);
  STOA_EXPECT_ERROR(writes[1], kInvalidArgument, "nope");
  EXPECT_EQ(Must(writes[2]).values.Value("f", "q"), "12");
  EXPECT_FALSE(Must(writes[3]).applied);
  const auto rows = table().GetBatch({"z", "missing", "a"});
  EXPECT_EQ(Must(rows[0]).value().Value("f", "q"), "3");
  EXPECT_FALSE(Must(rows[1]));
  EXPECT_EQ(Must(rows[2]).value().Value("f", "q"), "12");
}

TEST_F(WriteTest, ACallbackSeesItsOwnWrite) {
  Latch done;
  const Table& t = table();
  t.MutateAsync(Put("r"), [&](const absl::StatusOr<WriteResult>& result) {
    STOA_EXPECT_OK(result);
    t.GetAsync("r", {}, [&](const absl::StatusOr<std::optional<Row>>& row) {
      EXPECT_TRUE(row.ok() && row->has_value());
      done.CountDown();
    });
  });
  done.Wait();
}

TEST_F(WriteTest, AWriterThatEndsWithWritesBufferedDeliversThemInOrder) {
  std::string expected = "f:q=";
  {
    BufferedWriter writer(table(), {.max_buffered_mutations = 64});
    for (int i = 0; i < 500; ++i) {
      STOA_ASSERT_OK(writer.Add(Put(Key(i))));
      STOA_ASSERT_OK(writer.Add(RowMutation("log").Append("f", "q", Key(i))));
      expected += Key(i);
    }
  }
  CutPowerAndRestart();
  EXPECT_EQ(Keys({.prefix = "row"}).size(), 500);
  EXPECT_EQ(Read("log"), expected);
}

TEST_F(WriteTest, EachDurabilitySurvivesWhatItPromises) {
  const auto put = [&](const char* row, Durability durability) {
    STOA_ASSERT_OK(table().Apply(Put(row), {.durability = durability}));
  };
  put("skip", Durability::kSkipWal);
  put("async", Durability::kAsyncWal);
  Restart();
  put("sync", Durability::kSyncWal);
  disk_->KillProcess();
  Stop().IgnoreError();
  put("fsync", Durability::kFsyncWal);
  CutPowerAndRestart();
  EXPECT_THAT(Keys(), ElementsAre("async", "fsync", "skip", "sync"));
}

TEST_F(WriteTest, ACallOverridesItsTablesDurability) {
  STOA_ASSERT_OK(
      admin().AlterTable("t", {.attributes = {{"DURABILITY", "SKIP_WAL"}}}));
  STOA_ASSERT_OK(
      table().Apply(Put("logged"), {.durability = Durability::kFsyncWal}));
  Apply(Put("lost"));
  CutPowerAndRestart();
  EXPECT_THAT(Keys(), ElementsAre("logged"));
}

}  // namespace
}  // namespace stoa::test
