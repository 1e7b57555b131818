#include "apps/data/blobs.h"

#include <gtest/gtest.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "apps/data/blob_column.h"
#include "apps/data/ensure_table.h"
#include "apps/testing/fixture.h"

namespace stoa::apps::data {
namespace {

using test::Must;

constexpr char kText[] = "The quick brown fox jumps over the lazy dog";

class BlobsTest : public test::DatabaseFixture {
 protected:
  BlobWriter Writing(absl::string_view content) const {
    BlobWriter writer = Must(blobs_.Create());
    STOA_EXPECT_OK(writer.Write(content.substr(0, content.size() / 3)));
    STOA_EXPECT_OK(writer.Write(content.substr(content.size() / 3)));
    return writer;
  }

  absl::StatusOr<std::string> Read(const Blob& blob, int64_t offset = 0,
                                   int64_t length = INT64_MAX) const {
    std::string bytes;
    BlobReader reader = blobs_.Read(blob, offset, length);
    while (true) {
      STOA_ASSIGN_OR_RETURN(const absl::string_view piece, reader.Next());
      if (piece.empty()) return bytes;
      absl::StrAppend(&bytes, piece);
    }
  }

  int64_t Count() const {
    return Must(chunks_.Aggregate(AggregateKind::kCount)).rows;
  }

  // Every blob counts as abandoned at once.
  const Blobs blobs_ = Must(
      Blobs::Open(database(), "blobs",
                  {.chunk_bytes = 5, .abandon_after = absl::ZeroDuration()}));
  const Table chunks_ = Must(database().OpenTable("blobs"));
  const Table rows_ = Must(EnsureTable(database(), {"rows", {{"f"}}}));
  const BlobColumn column_{blobs_, rows_, {"f", "blob"}};
};

TEST_F(BlobsTest, EveryRangeReadsBack) {
  const std::string text = kText;
  const Blob blob = Must(Writing(text).Finish());
  EXPECT_EQ(blob.crc32, 0x414FA339);
  for (size_t offset = 0; offset <= text.size(); ++offset) {
    for (const size_t length : {0, 1, 5, 11, 100}) {
      EXPECT_EQ(Must(Read(blob, offset, length)), text.substr(offset, length));
    }
  }
  for (const char* whole : {"", "12345"}) {
    EXPECT_EQ(Must(Read(Must(Writing(whole).Finish()))), whole);
  }
}

TEST_F(BlobsTest, AChunkThatIsChangedMisplacedOrMissingIsFound) {
  const Blob blob = Must(Writing(kText).Finish());
  const std::string key(blob.id.bytes());
  const std::string first(
      *Must(chunks_.Get(key))->Value("chunk", EncodeInt64(0)));
  STOA_ASSERT_OK(
      chunks_.Apply(RowMutation(key)
                        .Set("chunk", EncodeInt64(0), "t" + first.substr(1))
                        .Set("chunk", EncodeInt64(1), first)
                        .DeleteColumn("chunk", EncodeInt64(2))));
  STOA_EXPECT_ERROR(Read(blob, 0), kDataLoss, "chunk 0 ");
  STOA_EXPECT_ERROR(Read(blob, 5), kDataLoss, "damaged");
  STOA_EXPECT_ERROR(Read(blob, 10), kDataLoss, "missing");
  STOA_EXPECT_OK(Read(blob, 15));
}

TEST_F(BlobsTest, AColumnKeepsOnlyItsCurrentBlob) {
  EXPECT_EQ(Must(column_.Get("a")), std::nullopt);
  STOA_ASSERT_OK(column_.Set("a", Writing("first")));
  const Blob first = *Must(column_.Get("a"));
  STOA_ASSERT_OK(column_.Set("a", Writing(kText)));
  STOA_ASSERT_OK(column_.Set("b", Writing(kText)));
  Writing("abandoned");
  EXPECT_EQ(Count(), 2);
  STOA_EXPECT_ERROR(Read(first), kNotFound, "removed");

  STOA_ASSERT_OK(rows_.Apply(RowMutation("b").DeleteRow()));
  EXPECT_EQ(Must(column_.Sweep()).blobs, 1);
  EXPECT_EQ(Must(Read(*Must(column_.Get("a")))), kText);
  STOA_ASSERT_OK(column_.Delete("a"));
  EXPECT_EQ(Count(), 0);
}

TEST_F(BlobsTest, ASlowWriterWhoseBlobWasSweptFailsAndLeavesNothing) {
  BlobWriter slow = Writing("1");
  const Blob finished = Must(Writing(kText).Finish());
  EXPECT_EQ(Must(column_.Sweep()).blobs, 2);
  STOA_EXPECT_ERROR(column_.Set("a", std::move(slow)), kUnavailable,
                    "given up");
  STOA_EXPECT_ERROR(blobs_.Claim(finished.id, "a"), kUnavailable, "given up");
  EXPECT_EQ(Count(), 0);
}

TEST_F(BlobsTest, AClaimThatComesDuringTheCheckSavesTheBlob) {
  const Blob blob = Must(Writing(kText).Finish());
  STOA_ASSERT_OK(blobs_.Claim(blob.id, "first"));
  const auto claim_again = [&](const Guid&, absl::string_view holder) {
    EXPECT_EQ(holder, "first");
    STOA_EXPECT_OK(blobs_.Claim(blob.id, "second"));
    return false;
  };
  EXPECT_EQ(Must(blobs_.Reclaim(blob.id, claim_again)).blobs, 0);
  EXPECT_EQ(Must(Read(blob)), kText);
}

TEST_F(BlobsTest, ASweepStopsThePublishingWriteThatFollowsAClaim) {
  STOA_ASSERT_OK(column_.Set("a", Writing("old")));
  const std::string cell(*Must(rows_.Get("a"))->Value("f", "blob"));
  const Blob blob = Must(Writing(kText).Finish());
  STOA_ASSERT_OK(blobs_.Claim(blob.id, cell.substr(1, Guid::kBytes) + "a"));

  EXPECT_EQ(Must(column_.Sweep()).blobs, 1);
  EXPECT_NE(Must(rows_.Get("a"))->Value("f", "blob"), cell);
  EXPECT_EQ(Must(Read(*Must(column_.Get("a")))), "old");
}

TEST_F(BlobsTest, RivalWritersLeaveOneWholeBlob) {
  std::vector<std::thread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([this, letter] {
      for (int i = 0; i < 10; ++i) {
        STOA_EXPECT_OK(column_.Set("row", Writing(std::string(12, letter))));
      }
    });
  }
  for (std::thread& writer : writers) writer.join();
  const std::string content = Must(Read(*Must(column_.Get("row"))));
  EXPECT_EQ(content, std::string(12, content[0]));
  EXPECT_EQ(Count(), 1);
}

}  // namespace
}  // namespace stoa::apps::data
