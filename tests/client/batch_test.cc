#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/model/cell_codec.h"
#include "stoa/buffered_writer.h"
#include "tests/client/fake_transport.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class BatchTest : public ClientTest {
 protected:
  // The qualifier of each write so far.
  std::vector<std::string> Sent() {
    std::vector<std::string> qualifiers;
    for (const auto& seen : server().seen()) {
      qualifiers.push_back(WriteOf(seen).rows[0].edits()[0].qualifier);
    }
    return qualifiers;
  }

  // Runs `send` on a thread, against a server that answers one call at a time.
  // Returns the most that were in flight.
  size_t MostInFlight(const std::function<void()>& send) {
    table();
    server().Script({}, Hold());
    std::atomic<bool> done = false;
    std::thread sender([&] {
      send();
      done = true;
    });
    size_t most = 0;
    EXPECT_TRUE(Eventually([&] {
      most = std::max(most, server().held());
      for (size_t left = server().held(); left > 0; --left) server().Release(0);
      return done.load();
    }));
    sender.join();
    return most;
  }
};

RowMutation Set(const char* row, const char* qualifier) {
  return RowMutation(row).Set("f", qualifier, "v");
}

RowMutation Add(const char* row, const char* qualifier) {
  return RowMutation(row).Increment("f", qualifier, 1);
}

TEST_F(BatchTest, GetsAnswerInOrderAndFailAlone) {
  server().AnswerWith([](Call& call) {
    const std::string& row = std::get<GetRequest>(call.request).row;
    if (row != "missing") AppendCell({.row = row}, call.reply.cells);
  });
  server().Script({Setback(Outcome::kBusy)});
  const auto rows = table().GetBatch({"a", "", "missing", "b"});
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(Must(rows[0]).value().key(), "a");
  STOA_EXPECT_ERROR(rows[1], kInvalidArgument, "empty");
  EXPECT_FALSE(Must(rows[2]));
  EXPECT_EQ(Must(rows[3]).value().key(), "b");
}

TEST_F(BatchTest, ALargeBatchGoesOutInWindows) {
  std::vector<std::string> rows;
  std::vector<RowMutation> puts;
  for (int i = 0; i < 20'000; ++i) {
    rows.push_back(absl::StrCat(i));
    puts.push_back(Put(rows.back()));
  }
  EXPECT_LE(MostInFlight([&] { table().GetBatch(rows); }), 1024);
  EXPECT_LE(MostInFlight([&] { table().MutateBatch(puts); }), 4096);
  EXPECT_EQ(server().calls(), 40'000);
}

TEST_F(BatchTest, ARetryDoesNotReorderARow) {
  server().Script({Setback(Outcome::kBusy)});
  for (const auto& result :
       table().MutateBatch({Set("a", "1"), Set("a", "2"), Set("a", "3")})) {
    STOA_EXPECT_OK(result);
  }
  EXPECT_THAT(Sent(), ElementsAre("1", "1", "2", "3"));
}

TEST_F(BatchTest, NothingFollowsAWriteOfUnknownOutcomeInItsRow) {
  transport_->can_lose_replies = false;
  server().Script({Setback(Outcome::kLost)});
  const auto results =
      table().MutateBatch({Set("a", "1"), Set("a", "2"), Set("b", "3")});
  STOA_EXPECT_ERROR(results[0], kDeadlineExceeded, "unknown");
  STOA_EXPECT_ERROR(results[1], kUnavailable, "earlier mutation");
  STOA_EXPECT_OK(results[2]);
  EXPECT_THAT(Sent(), ElementsAre("1", "3"));
}

TEST_F(BatchTest, OneTimeoutCoversTheWholeBatch) {
  server().Script({}, Setback(Outcome::kNotSent));
  const auto results =
      table().MutateBatch(std::vector(1000, Set("a", "q")), kShort);
  STOA_EXPECT_ERROR(results.back(), kUnavailable, "not sent");
}

TEST_F(BatchTest, OnlyIncrementsOfARowShareTheWire) {
  server().Script({}, Hold());
  BufferedWriter writer(table());
  for (const RowMutation& mutation :
       {Add("a", "1"), Add("a", "2"), Set("a", "3"), Add("a", "4"),
        Add("a", "5"), Set("b", "6")}) {
    STOA_ASSERT_OK(writer.Add(mutation));
  }
  server().Release(1);
  EXPECT_THAT(Sent(), ElementsAre("1", "2", "6"));
  server().Release(0);
  EXPECT_THAT(Sent(), ElementsAre("1", "2", "6", "3"));
  server().Release(1);
  EXPECT_THAT(Sent(), ElementsAre("1", "2", "6", "3", "4", "5"));
  server().ReleaseAll();
  STOA_EXPECT_OK(writer.Flush());
}

TEST_F(BatchTest, TheWriterBlocksAtEitherBound) {
  for (const BufferedWriterOptions& options :
       {BufferedWriterOptions{.max_buffered_bytes = 4000},
        BufferedWriterOptions{.max_buffered_mutations = 4}}) {
    const size_t most = MostInFlight([&] {
      BufferedWriter writer(table(), options);
      for (int i = 0; i < 100; ++i) {
        STOA_EXPECT_OK(
            writer.Add(Put(absl::StrCat(i), std::string(1000, 'v'))));
      }
    });
    EXPECT_LE(most, 4);
  }
  EXPECT_EQ(server().calls(), 200);
}

TEST_F(BatchTest, TheWriterStopsAtAFailureUntilFlushReportsIt) {
  server().Script({Hold(), Hold()});
  BufferedWriter writer(table());
  STOA_ASSERT_OK(writer.Add(Put("a")));
  STOA_ASSERT_OK(writer.Add(Put("b")));
  server().Release(0, {.status = absl::InvalidArgumentError("no family")});
  server().Release(0, {.status = absl::DataLossError("damaged")});
  STOA_EXPECT_ERROR(writer.Add(Put("c")), kInvalidArgument, "row a");
  STOA_EXPECT_ERROR(writer.Flush(), kInvalidArgument,
                    "row a: no family (and 1 more failed)");
  STOA_EXPECT_OK(writer.Add(Put("d")));
  STOA_EXPECT_OK(writer.Flush());
  EXPECT_EQ(server().calls(), 3);
}

TEST_F(BatchTest, AWriterThatIsNotFlushedLogsItsFailure) {
  server().Script({{.status = absl::InvalidArgumentError("no family")}});
  testing::internal::CaptureStderr();
  STOA_EXPECT_OK(BufferedWriter(table()).Add(Put("a")));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no family"));
}

}  // namespace
}  // namespace stoa::test
