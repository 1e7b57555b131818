#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "db/model/cell_codec.h"
#include "db/model/cell_order.h"
#include "stoa/row.h"

namespace stoa {
namespace {

using namespace std::string_literals;

std::string KeyOf(const CellParts& parts) {
  std::string key(parts.KeySize(), '\0');
  parts.EncodeKey(key.data());
  return key;
}

TEST(CellCodecTest, WritesTheKeyValueLayout) {
  std::string block;
  const Cell cell =
      AppendCell({"r", "f", "qq", 258, CellType::kPut, "val", "t"}, block);
  EXPECT_EQ(block,
            "\0\0\0\x1E"
            "\0\0\0\x10\0\0\0\3"
            "\0\1r\1fqq\0\0\0\0\0\0\1\2\4"
            "val\0\1t"s);
  EXPECT_EQ(cell.row(), "r");
  EXPECT_EQ(cell.family(), "f");
  EXPECT_EQ(cell.qualifier(), "qq");
  EXPECT_EQ(cell.timestamp(), 258);
  EXPECT_EQ(cell.type(), CellType::kPut);
  EXPECT_EQ(cell.value(), "val");
  EXPECT_EQ(cell.tags(), "t");
}

TEST(CellCodecTest, ACopyHasTheGivenValueAndNoTags) {
  std::string source;
  const Cell cell =
      AppendCell({"r", "f", "", 1, CellType::kPut, "old", "tag"}, source);
  for (const absl::string_view value : {cell.value(), {"other"}, {}}) {
    std::string block;
    const Cell copy = AppendCell(cell, value, block);
    EXPECT_TRUE(IsWellFormed(CellBlock(block)));
    EXPECT_EQ(copy.key().bytes(), cell.key().bytes());
    EXPECT_EQ(copy.value(), value);
    EXPECT_EQ(copy.tags(), "");
  }
}

TEST(CellCodecTest, ABlockIsWellFormedOnlyIfCutBetweenCells) {
  std::string block;
  AppendCell({"r", "f", "a", 1, CellType::kPut, "v", "tag"}, block);
  const size_t first = block.size();
  AppendCell({"r", "f", "b", 1, CellType::kPut, "w"}, block);
  for (size_t size = 0; size <= block.size(); ++size) {
    EXPECT_EQ(IsWellFormed(CellBlock({block.data(), size})),
              size == 0 || size == first || size == block.size())
        << size;
  }
}

TEST(CellCodecTest, LengthsThatPointOutsideAreMalformed) {
  std::string good;
  AppendCell({"r", "f", "q", 1, CellType::kPut, "v"}, good);
  // The last byte of the length of the cell, key, value, row and family.
  for (const size_t length_byte : {3, 7, 11, 13, 15}) {
    std::string bad = good;
    bad[length_byte] = 100;
    EXPECT_FALSE(IsWellFormed(CellBlock(bad))) << length_byte;
  }
}

TEST(CellOrderTest, BytesCompareAsUnsigned) {
  std::mt19937 random(1);
  const auto some_bytes = [&] {
    std::string bytes(random() % 20, 'a');
    if (!bytes.empty())
      bytes[random() % bytes.size()] = "\0a\xFF"[random() % 3];
    return bytes;
  };
  for (int i = 0; i < 5000; ++i) {
    const std::string a = some_bytes();
    const std::string b = some_bytes();
    ASSERT_EQ(CompareBytes(a, b) <=> 0, a <=> b);
  }
}

TEST(CellOrderTest, KeysSortAsInHBase) {
  SearchKey search;
  const auto copy = [](CellKey key) { return std::string(key.bytes()); };
  const std::string put = KeyOf({"a", "f", "q", 5});
  const std::vector<std::string> sorted = {
      copy(search.FirstOnRow("a")),
      KeyOf({"a", "f", "", 5, CellType::kDeleteFamily}),
      KeyOf({"a", "f", "", 5}),
      copy(search.FirstOnColumn("a", "f", "q")),
      KeyOf({"a", "f", "q", 6}),
      KeyOf({"a", "f", "q", 5, CellType::kDeleteColumn}),
      KeyOf({"a", "f", "q", 5, CellType::kDeleteVersion}),
      put,
      KeyOf({"a", "f", "q", 0}),
      copy(search.AfterColumn(CellKey(put))),
      KeyOf({"a", "f", "q\0"s, 9}),
      KeyOf({"a", "f", "\xFF", 9}),
      KeyOf({"a", "ff", "", 9}),
      KeyOf({"a", "~", "\xFF", 0}),
      copy(search.AfterRow("a")),
      KeyOf({"a\0"s, "a", "", 9}),
      KeyOf({"\x80", "a", "", 9}),
  };
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = 0; j < sorted.size(); ++j) {
      EXPECT_EQ(CompareKeys(CellKey(sorted[i]), CellKey(sorted[j])) <=> 0,
                i <=> j)
          << i << " and " << j;
    }
  }
}

TEST(RowTest, FindsTheNewestVersionOfAColumn) {
  std::string block;
  AppendCell({"r", "f", "q", 2, CellType::kPut, "new"}, block);
  AppendCell({"r", "f", "q", 1, CellType::kPut, "old"}, block);
  AppendCell({"r", "g", "q", 1, CellType::kPut, EncodeInt64(-3)}, block);
  const Row row(block);
  EXPECT_EQ(row.key(), "r");
  EXPECT_EQ(std::distance(row.begin(), row.end()), 3);
  EXPECT_EQ(row.Value("f", "q"), "new");
  EXPECT_EQ(row.Value("f", ""), std::nullopt);
  EXPECT_EQ(row.Int64("g", "q"), -3);
  EXPECT_EQ(row.Int64("f", "q"), std::nullopt);
  EXPECT_EQ(row.Int64("h", "q"), std::nullopt);
}

TEST(RowTest, AnEmptyRowHasNoKey) {
  const Row row((std::string()));
  EXPECT_TRUE(row.empty());
  EXPECT_EQ(row.key(), "");
  EXPECT_EQ(row.begin(), row.end());
}

}  // namespace
}  // namespace stoa
