#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <vector>

#include "db/base/latch.h"
#include "db/client/connect.h"
#include "stoa/limits.h"
#include "tests/client/fake_transport.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using RoutingTest = ClientTest;
using RetryTest = ClientTest;

void Ignore(const absl::StatusOr<WriteResult>& /*result*/) {}

TEST_F(RoutingTest, SendsEachRowToItsRegionAndLocatesOnce) {
  transport_->SetRegions({"g", "p"});
  std::vector<RegionId> regions;
  for (const char* row : {"a", "f\xFF", "g", "o", "p", "\xFF"}) {
    STOA_ASSERT_OK(table().Get(row));
    regions.push_back(server().seen().back().region);
  }
  EXPECT_EQ(regions, (std::vector<RegionId>{10, 10, 11, 11, 12, 12}));
  EXPECT_EQ(meta().calls(), 1);
}

TEST_F(RoutingTest, FollowsATableToItsNewRegions) {
  STOA_ASSERT_OK(table().Get("x"));
  transport_->SetRegions({"m"}, 20);
  server().Script({Setback(Outcome::kNotServing)});
  STOA_ASSERT_OK(table().Get("x"));
  EXPECT_EQ(server().seen().back().region, 21);
}

TEST_F(RoutingTest, WaitingCallsShareOneLookUp) {
  meta().Script(
      {{.status = absl::FailedPreconditionError("disabled")}, Hold()});
  Latch done(100);
  for (int i = 0; i < 100; ++i) {
    table().MutateAsync(Put("r"), [&](const absl::StatusOr<WriteResult>& r) {
      STOA_EXPECT_OK(r);
      done.CountDown();
    });
  }
  ASSERT_TRUE(Eventually([&] { return meta().held() == 1; }));
  meta().ReleaseAll();
  done.Wait();
  EXPECT_EQ(meta().calls(), 2);
}

TEST_F(RoutingTest, ALookUpThatBeganEarlierDoesNotFailACall) {
  const Step disabled = {.status = absl::FailedPreconditionError("disabled")};
  meta().Script({disabled, Hold()});
  table().MutateAsync(Put("early"), Ignore);
  ASSERT_TRUE(Eventually([&] { return meta().held() == 1; }));
  Latch done;
  table().MutateAsync(Put("late"), [&](const absl::StatusOr<WriteResult>& r) {
    STOA_EXPECT_OK(r);
    done.CountDown();
  });
  meta().Release(0, disabled);
  done.Wait();
}

TEST_F(RoutingTest, KeepsTheOldRoutesWhileMetaIsDown) {
  table();
  meta().Script({}, Setback(Outcome::kNotSent));
  server().Script({Setback(Outcome::kNotSent)});
  STOA_EXPECT_OK(table().Apply(Put("r")));
}

TEST_F(RoutingTest, WaitsForARegionToGetAnOwner) {
  transport_->SetRegions({}, 10, "");
  STOA_EXPECT_ERROR(table().Apply(Put("r"), kShort), kUnavailable, "offline");
  transport_->SetRegions({});
  STOA_EXPECT_OK(table().Apply(Put("r")));
}

TEST_F(RoutingTest, OpenTableRetriesMetaAndReportsAMissingTable) {
  meta().Script({Setback(Outcome::kNotSent),
                 Setback(Outcome::kLost),
                 {.status = absl::NotFoundError("no table t")}});
  STOA_EXPECT_ERROR(Connect(transport_).OpenTable("t"), kNotFound, "no table");
}

TEST_F(RetryTest, AWriteKeepsItsIdThroughEverySetback) {
  server().Script({Setback(Outcome::kBusy), Setback(Outcome::kLost),
                   Setback(Outcome::kNotSent), Setback(Outcome::kNotServing)});
  STOA_ASSERT_OK(table().Apply(Put("r")));
  const auto seen = server().seen();
  ASSERT_EQ(seen.size(), 5);
  for (const auto& attempt : seen) {
    EXPECT_NE(WriteOf(attempt).id.client, 0);
    EXPECT_EQ(WriteOf(attempt).id.number, 1);
    EXPECT_EQ(attempt.sender_waits, &attempt == &seen.front());
  }
}

TEST_F(RetryTest, IdsNameTheOldestOpenWrite) {
  server().Script({{}, Hold()});
  STOA_ASSERT_OK(table().Apply(Put("1")));
  table().MutateAsync(Put("2"), Ignore);
  STOA_ASSERT_OK(table().Apply(Put("3")));
  STOA_ASSERT_OK(table().Apply(Put("4")));
  server().ReleaseAll();
  STOA_ASSERT_OK(table().Apply(Put("5")));
  std::vector<uint64_t> oldest;
  for (const auto& seen : server().seen()) {
    oldest.push_back(WriteOf(seen).id.oldest_open);
  }
  EXPECT_EQ(oldest, (std::vector<uint64_t>{1, 2, 2, 2, 5}));
}

TEST_F(RetryTest, AWriteWithoutAnIdIsNeverSentAgainOnceLost) {
  transport_->can_lose_replies = false;
  server().Script({Setback(Outcome::kLost)});
  STOA_EXPECT_ERROR(table().Apply(Put("r")), kDeadlineExceeded, "scripted");
  ASSERT_EQ(server().calls(), 1);
  EXPECT_EQ(WriteOf(server().seen()[0]).id.client, 0);

  server().Script({Setback(Outcome::kLost)});
  STOA_EXPECT_OK(table().Get("r"));
}

TEST_F(RetryTest, AnAnswerIsFinal) {
  server().Script({{.status = absl::ResourceExhaustedError("disk full")}});
  STOA_EXPECT_ERROR(table().Apply(Put("r")), kResourceExhausted, "disk full");
  EXPECT_EQ(server().calls(), 1);
}

TEST_F(RetryTest, GivingUpOnAWriteThatNeverRanNamesTheLastCause) {
  server().Script({}, Setback(Outcome::kBusy));
  STOA_EXPECT_ERROR(table().Apply(Put("r"), kShort), kResourceExhausted,
                    "scripted");
  for (const Outcome outcome : {Outcome::kNotSent, Outcome::kNotServing}) {
    server().Script({}, Setback(outcome));
    STOA_EXPECT_ERROR(table().Apply(Put("r"), kShort), kUnavailable,
                      "scripted");
  }
}

TEST_F(RetryTest, EveryFailureAfterALostWriteSaysUnknown) {
  const Step lost = Setback(Outcome::kLost);
  server().Script({lost}, Setback(Outcome::kBusy));
  STOA_EXPECT_ERROR(table().Apply(Put("r"), kShort), kDeadlineExceeded,
                    "unknown");
  server().Script({lost, {.status = absl::InvalidArgumentError("no family")}});
  STOA_EXPECT_ERROR(table().Apply(Put("r")), kDeadlineExceeded, "no family");
  server().Script({lost});
  meta().Script({{.status = absl::NotFoundError("no table")}});
  STOA_EXPECT_ERROR(table().Apply(Put("r")), kDeadlineExceeded, "no table");
}

TEST_F(RetryTest, ACallTimesOutWhileTheServerKeepsIt) {
  server().Script({}, Hold());
  STOA_EXPECT_ERROR(table().Apply(Put("r"), kShort), kDeadlineExceeded,
                    "unknown");
  STOA_EXPECT_ERROR(table().Get("r", {}, kShort), kDeadlineExceeded, "in time");
  DropHandle();
  EXPECT_EQ(server().held(), 2);
  server().ReleaseAll();
}

TEST_F(RetryTest, AShortTimeoutIsNotHeldUpByALongOne) {
  server().Script({}, Hold());
  table().MutateAsync(Put("r"), Ignore, {.timeout = limits::kWriteTimeout});
  STOA_EXPECT_ERROR(table().Get("r", {}, kShort), kDeadlineExceeded, "");
  server().ReleaseAll();
}

TEST_F(RetryTest, AWriteThatWaitsForMetaTimesOutAsNotRun) {
  table();
  meta().Script({}, Hold());
  server().Script({Setback(Outcome::kNotServing)});
  STOA_EXPECT_ERROR(table().Apply(Put("r"), kShort), kUnavailable, "scripted");
}

TEST_F(RetryTest, RepliesThatRaceWithTimeoutsAreDeliveredOnce) {
  constexpr int kCalls = 3000;
  server().Script({}, Hold());
  std::vector<std::atomic<int>> deliveries(kCalls);
  for (int i = 0; i < kCalls; ++i) {
    table().MutateAsync(Put("r"),
                        [&, i](const auto& /*result*/) { ++deliveries[i]; },
                        {.timeout = absl::Microseconds(1 + i % 2000)});
    if (i >= 100) server().Release(0);
  }
  DropHandle();
  server().ReleaseAll();
  for (const std::atomic<int>& count : deliveries) ASSERT_EQ(count, 1);
}

TEST_F(RetryTest, RequestsPastLimitsAreNotSent) {
  const std::string long_key(limits::kRowKeyBytes + 1, 'k');
  STOA_EXPECT_ERROR(table().Get(long_key), kInvalidArgument, "32767");
  STOA_EXPECT_ERROR(table().Apply(Put(long_key)), kInvalidArgument, "32767");
  STOA_EXPECT_ERROR(table().Exists(""), kInvalidArgument, "empty");
  STOA_EXPECT_ERROR(
      table().Apply(Put("r", std::string(limits::kRequestBytes, 'v'))),
      kInvalidArgument, "67108864");
  STOA_EXPECT_ERROR(table().Apply(Put("r"), {.timeout = absl::Hours(1)}),
                    kInvalidArgument, "10m");
  STOA_EXPECT_ERROR(table().Get("r", {}, {.timeout = absl::ZeroDuration()}),
                    kInvalidArgument, "above zero");
  STOA_EXPECT_ERROR(*table().Scan({.limit = -1}).begin(), kInvalidArgument,
                    "negative");
  STOA_EXPECT_ERROR(table().Aggregate(AggregateKind::kCount, {.limit = 1}),
                    kInvalidArgument, "limit");
  EXPECT_EQ(server().calls(), 0);
}

}  // namespace
}  // namespace stoa::test
