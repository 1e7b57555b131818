#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "db/client/connect.h"
#include "stoa/buffered_writer.h"
#include "tests/client/fake_transport.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using CallbackTest = ClientTest;

TEST_F(CallbackTest, CallsAnsweredAtOnceDoNotRecurse) {
  int left = 10'000;
  int depth = 0;
  int deepest = 0;
  std::function<void()> next = [&] {
    // The empty key is refused, which takes another path to the callback.
    table().GetAsync(left % 2 == 0 ? "r" : "", {}, [&](const auto& /*row*/) {
      deepest = std::max(deepest, ++depth);
      if (--left > 0) next();
      --depth;
    });
  };
  next();
  EXPECT_EQ(left, 0);
  EXPECT_EQ(deepest, 1);
}

TEST_F(CallbackTest, BlockingCallsAreRefused) {
  const Database db = Connect(transport_);
  BufferedWriter writer(table());
  std::vector<absl::Status> statuses;
  table().GetAsync("r", {}, [&](const auto& /*row*/) {
    statuses = {table().Get("r").status(),
                table().Apply(Put("r")),
                table().GetBatch({"r"})[0].status(),
                table().MutateBatch({Put("r")})[0].status(),
                table().Scan().begin()->status(),
                table().Aggregate(AggregateKind::kCount).status(),
                writer.Add(Put("r")),
                writer.Flush(),
                db.OpenTable("t").status(),
                db.admin().Flush("t")};
  });
  ASSERT_FALSE(statuses.empty());
  for (const absl::Status& status : statuses) {
    STOA_EXPECT_ERROR(status, kFailedPrecondition, "callback");
  }
  EXPECT_EQ(server().calls(), 1);
}

TEST_F(CallbackTest, TheLastHandleWaitsForCallsInFlight) {
  server().Script({Setback(Outcome::kBusy), Setback(Outcome::kBusy), Hold()});
  bool delivered = false;
  table().MutateAsync(Put("r"),
                      [&](const auto& result) { delivered = result.ok(); });
  std::thread releaser([&] {
    ASSERT_TRUE(Eventually([&] { return server().held() == 1; }));
    server().ReleaseAll();
  });
  DropHandle();
  EXPECT_TRUE(delivered);
  releaser.join();
}

TEST_F(CallbackTest, TheLastHandleMayGoInACallback) {
  server().Script({}, Hold());
  std::atomic<bool> other_delivered = false;
  table().GetAsync("r", {}, [last = table()](const auto& /*row*/) {});
  table().GetAsync("r", {},
                   [&](const auto& /*row*/) { other_delivered = true; });
  DropHandle();
  server().Release(0);
  EXPECT_GT(transport_.use_count(), 1);
  server().Release(0);
  EXPECT_TRUE(other_delivered);
  EXPECT_TRUE(Eventually([&] { return transport_.use_count() == 1; }));
}

TEST_F(CallbackTest, ACallThatTimesOutLetsGoOfItsHandle) {
  server().Script({}, Hold());
  table().GetAsync(
      "r", {}, [last = table()](const auto& /*row*/) {}, kShort);
  DropHandle();
  EXPECT_TRUE(Eventually([&] { return transport_.use_count() == 1; }));
}

TEST_F(CallbackTest, ABufferedWriterMayGoInACallback) {
  server().Script({Hold()});
  auto writer = std::make_unique<BufferedWriter>(table());
  STOA_ASSERT_OK(writer->Add(Put("r", "1")));
  STOA_ASSERT_OK(writer->Add(Put("r", "2")));
  table().GetAsync("r", {}, [&](const auto& /*row*/) { writer.reset(); });
  DropHandle();
  server().ReleaseAll();
  EXPECT_TRUE(Eventually([&] { return transport_.use_count() == 1; }));
  EXPECT_EQ(server().calls(), 3);
}

}  // namespace
}  // namespace stoa::test
