#include <gmock/gmock.h>

#include "fsstore/store/packing.h"
#include "fsstore/store/rows.h"
#include "tests/fsstore/fixture.h"

namespace stoa::fsstore {
namespace {

using internal::Node;
using test::Must;
using testing::Contains;
using testing::ContainsRegex;
namespace rows = internal::rows;

// Each test plants one kind of damage.
class CheckTest : public StoreFixture {
 protected:
  CheckTest() {
    Plant(*root, {"/a/b/small"});
    Must(root->Write(At("/a/large"), RandomBytes(3000)));
    Reopen();  // Waits for the writes that follow a create.
    ExpectSound();
  }

  Node Load(absl::string_view path) const {
    return *Must(
        rows::DecodeNode(Must(table().Get(RowOf(path), rows::NodeCells()))));
  }
  RowMutation Blob() const {
    return RowMutation(rows::Key(Load("/a/large").content->blob->id));
  }

  // Upkeep must neither hide the damage nor add to it.
  void ExpectFound(RowMutation damage, const std::string& problem,
                   absl::string_view in_table = "fsstore") {
    STOA_ASSERT_OK(table(in_table).Apply(std::move(damage)));
    EXPECT_THAT(Must(store->Check()).problems,
                Contains(ContainsRegex(problem)));
    const int64_t rows = CountRows();
    Pass(2 * options.abandon_after);
    STOA_EXPECT_OK(store->Upkeep());
    EXPECT_EQ(CountRows(), rows);
    EXPECT_THAT(Must(store->Check()).problems,
                Contains(ContainsRegex(problem)));
  }
};

TEST_F(CheckTest, ALostEntry) {
  ExpectFound(RowMutation(RowOf("/a")).DeleteColumn("meta", "/b"),
              "^/a/b .*no path leads there");
}

TEST_F(CheckTest, ALostRow) {
  ExpectFound(RowMutation(RowOf("/a/b/small")).DeleteRow(),
              "^/a/b .*'small'.*has no row");
}

TEST_F(CheckTest, ASecondEntry) {
  ExpectFound(rows::SwapEntry(RowMutation(RowOf("/")), "twin", std::nullopt,
                              Load("/a/b").entry()),
              "^/ .*'twin'.*lies elsewhere");
}

TEST_F(CheckTest, ALoop) {
  const Node a = Load("/a");
  const Node b = Load("/a/b");
  Node moved = a;
  moved.place.folder = b.id;
  STOA_ASSERT_OK(table().Apply(rows::SwapEntry(RowMutation(RowOf("/a/b")), "a",
                                               std::nullopt, a.entry())));
  STOA_ASSERT_OK(
      table().Apply(RowMutation(RowOf("/")).DeleteColumn("meta", "/a")));
  ExpectFound(rows::Change(a, moved, {}), "form a loop");
}

TEST_F(CheckTest, AMalformedColumn) {
  ExpectFound(RowMutation(RowOf("/a/large")).Set("meta", "current", "?"),
              "meta:current is malformed");
  EXPECT_EQ(CountBlobs(), 1);
}

TEST_F(CheckTest, AChangedCell) {
  const std::string cell = internal::ToHex(Load("/a/b/small").content->cell);
  ExpectFound(
      RowMutation(RowOf("/a/b/small")).Set("content", cell, "/a/b/smalL"),
      "^/a/b/small .*content is damaged");
}

TEST_F(CheckTest, ALostChunk) {
  ExpectFound(Blob().DeleteColumn("chunk", EncodeInt64(3)),
              "^/a/large .*chunk 3 .* is missing", "fsstore_blobs");
}

TEST_F(CheckTest, ALostBlob) {
  ExpectFound(Blob().DeleteRow(), "^/a/large .*chunks are missing",
              "fsstore_blobs");
}

}  // namespace
}  // namespace stoa::fsstore
