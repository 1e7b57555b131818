#include <functional>
#include <future>

#include "stoa/buffered_writer.h"
#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

RowMutation Add(int64_t amount) {
  return RowMutation("r").Increment("f", "n", amount);
}

// What happens between a write whose reply is lost and its retry.
enum class Interlude : uint8_t {
  kNothing,
  kFlush,
  kCompaction,
  kRestart,
  kPowerCut,
  kFlushAndPowerCut,
  kDisableAndEnable,
};

class LostReplyTest : public DatabaseTest,
                      public testing::WithParamInterface<Interlude> {
 protected:
  LostReplyTest() { Create(); }

  // Sends `mutation` and loses the reply; applies `later`, has the interlude,
  // and returns the answer to the retry.
  WriteResult Resend(RowMutation mutation, RowMutation later) {
    network_->Script({Fault::kDropReplyLater});
    auto result = std::async(std::launch::async, [&, t = remote()] {
      return t.MutateBatch({std::move(mutation)})[0];
    });
    EXPECT_TRUE(Eventually([&] { return network_->delayed() == 1; }));
    STOA_EXPECT_OK(remote().Apply(std::move(later)));
    HaveInterlude();
    network_->DeliverDelayed();
    return Must(result.get());
  }

 private:
  void HaveInterlude() {
    switch (GetParam()) {
      case Interlude::kNothing:
        return;
      case Interlude::kFlush:
        return Flush();
      case Interlude::kCompaction:
        Compact();
        return Restart();
      case Interlude::kRestart:
        return Restart();
      case Interlude::kPowerCut:
        return CutPowerAndRestart();
      case Interlude::kFlushAndPowerCut:
        Flush();
        return CutPowerAndRestart();
      case Interlude::kDisableAndEnable:
        STOA_ASSERT_OK(admin().DisableTable("t"));
        STOA_ASSERT_OK(admin().EnableTable("t"));
    }
  }
};

TEST_P(LostReplyTest, AnIncrementCountsOnceAndGetsItsFirstAnswer) {
  EXPECT_EQ(Resend(Add(1), Add(10)).values.Int64("f", "n"), 1);
  EXPECT_EQ(Resend(Add(1).Set("g", "q", "v"), Add(10)).values.Int64("f", "n"),
            12);
  EXPECT_EQ(Resend(Add(1).IfPresent("g", "q"), Add(10)).values.Int64("f", "n"),
            23);
  EXPECT_EQ(Counter("r", "n"), 33);
}

TEST_P(LostReplyTest, AWriteThatFalsifiedItsOwnConditionWasApplied) {
  EXPECT_TRUE(Resend(Put("r").IfAbsent("f", "q"), Put("other")).applied);
  EXPECT_EQ(Read("r"), "f:q=v");
}

TEST_P(LostReplyTest, AFailedConditionStaysFailedOrIsApplied) {
  const WriteResult result =
      Resend(Put("r", "mine").IfPresent("f", "q"), Put("r", "theirs"));
  EXPECT_EQ(Read("r"), result.applied ? "f:q=mine" : "f:q=theirs");
}

TEST_P(LostReplyTest, APutOrDeleteDoesNotUndoALaterWrite) {
  Resend(Put("a", "first"), Put("a", "second"));
  Resend(RowMutation("b").DeleteRow(), Put("b", "second"));
  EXPECT_THAT(Cells(), ElementsAre("a/f:q=second", "b/f:q=second"));
}

TEST_P(LostReplyTest, OnlyTheIncrementedColumnOfAWideRowComesBack) {
  RowMutation wide("r");
  for (int i = 0; i < 5000; ++i) wide.Set("f", Key(i), "v");
  Apply(wide);
  const Row values = Resend(Add(1), Add(10)).values;
  EXPECT_EQ(std::distance(values.begin(), values.end()), 1);
}

INSTANTIATE_TEST_SUITE_P(Interludes, LostReplyTest,
                         testing::Values(Interlude::kNothing, Interlude::kFlush,
                                         Interlude::kCompaction,
                                         Interlude::kRestart,
                                         Interlude::kPowerCut,
                                         Interlude::kFlushAndPowerCut,
                                         Interlude::kDisableAndEnable));

using RetryTest = DatabaseTest;

TEST_F(RetryTest, ARequestThatArrivesAfterItsRetryDoesNothing) {
  Create();
  network_->Script({Fault::kDelayRequest});
  STOA_ASSERT_OK(remote().Apply(Add(1)));
  network_->DeliverDelayed();
  EXPECT_EQ(Counter("r", "n"), 1);
}

TEST_F(RetryTest, ARequestThatArrivesAfterItsRecordIsGoneDoesNothing) {
  Create();
  network_->Script({Fault::kDelayRequest});
  STOA_ASSERT_OK(remote().Apply(Add(1)));
  STOA_ASSERT_OK(remote().Apply(Add(10)));
  Compact();
  Restart();
  network_->DeliverDelayed();
  EXPECT_EQ(Counter("r", "n"), 11);
}

TEST_F(RetryTest, BatchesAndWritersStayExactAndOrderedOnABadNetwork) {
  Create();
  network_->Randomize(1, 4);
  std::vector<RowMutation> mutations;
  std::string log;
  for (int i = 0; i < 100; ++i) {
    mutations.insert(mutations.end(), 5, Add(1));
    mutations.push_back(RowMutation("log").Append("f", "q", Key(i)));
    log += Key(i);
  }
  for (const auto& result : remote().MutateBatch(mutations)) {
    STOA_ASSERT_OK(result);
  }
  BufferedWriter writer(remote());
  for (const RowMutation& mutation : mutations) {
    STOA_ASSERT_OK(writer.Add(mutation));
  }
  STOA_ASSERT_OK(writer.Flush());
  EXPECT_EQ(Counter("r", "n"), 1000);
  EXPECT_EQ(Read("log"), "f:q=" + log + log);
  EXPECT_GT(network_->faults(), 100);
}

TEST_F(RetryTest, ACallWaitsForAServerToComeBack) {
  Create();
  const Table& t = remote();
  STOA_ASSERT_OK(Stop());
  STOA_EXPECT_ERROR(t.Apply(Add(1), {.timeout = absl::Milliseconds(50)}),
                    kUnavailable, "in time");
  auto result =
      std::async(std::launch::async, [&] { return t.Apply(Add(10)); });
  db();
  STOA_EXPECT_OK(result.get());
  EXPECT_EQ(Counter("r", "n"), 10);
}

}  // namespace
}  // namespace stoa::test
