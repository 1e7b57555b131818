#include "stoa/bytes.h"

#include <gtest/gtest.h>

#include <limits>

#include "db/base/coding.h"
#include "db/base/crc32c.h"

namespace stoa {
namespace {

using namespace std::string_literals;

TEST(BytesTest, CountersAreBigEndianTwosComplement) {
  EXPECT_EQ(EncodeInt64(258), "\0\0\0\0\0\0\1\2"s);
  EXPECT_EQ(EncodeInt64(-1), std::string(8, '\xFF'));
  EXPECT_EQ(DecodeInt64("\x80\0\0\0\0\0\0\0"s),
            std::numeric_limits<int64_t>::min());
  EXPECT_EQ(DecodeInt64("1234567"), std::nullopt);
  EXPECT_EQ(DecodeInt64("123456789"), std::nullopt);
}

TEST(BytesTest, FindsTheKeysAfterAKeyAndAPrefix) {
  EXPECT_EQ(KeyAfter("a"), "a\0"s);
  EXPECT_EQ(PrefixEnd("ab"), "ac");
  EXPECT_EQ(PrefixEnd("a\x7F"), "a\x80");
  EXPECT_EQ(PrefixEnd("a\xFF\xFF"), "b");
  EXPECT_EQ(PrefixEnd("\xFF\xFF"), "");
  EXPECT_EQ(PrefixEnd(""), "");
}

TEST(BytesTest, PrintableIsUnambiguous) {
  EXPECT_EQ(Printable("a b\0\n\\\xFF"s), R"(a b\x00\x0A\x5C\xFF)");
}

TEST(CodingTest, VarintsRoundTripAtEveryWidth) {
  for (int bits = 0; bits < 64; ++bits) {
    const uint64_t lowest = uint64_t{1} << bits;
    for (const uint64_t value : {lowest, lowest + (lowest - 1)}) {
      std::string bytes;
      AppendVarint(value, bytes);
      EXPECT_EQ(bytes.size(), bits / 7 + 1);
      ByteReader reader(bytes);
      EXPECT_EQ(reader.Varint(), value);
      EXPECT_TRUE(reader.ok() && reader.rest().empty());
    }
  }
}

TEST(CodingTest, ReaderFailsOnEveryTruncation) {
  std::string bytes;
  AppendBigEndian<uint32_t>(7, bytes);
  AppendSized(std::string(200, 'x'), bytes);
  for (size_t size = 0; size <= bytes.size(); ++size) {
    ByteReader reader(absl::string_view(bytes).substr(0, size));
    EXPECT_EQ(reader.BigEndian<uint32_t>(), size < 4 ? 0 : 7);
    EXPECT_EQ(reader.Sized().size(), size < bytes.size() ? 0 : 200);
    EXPECT_EQ(reader.ok(), size == bytes.size());
  }
}

TEST(CodingTest, ReaderRefusesAnEndlessVarint) {
  const std::string bytes(20, '\x80');
  ByteReader reader(bytes);
  EXPECT_EQ(reader.Varint(), 0);
  EXPECT_FALSE(reader.ok());
}

TEST(Crc32cTest, GivesTheStandardCheckValueWholeOrInPieces) {
  EXPECT_EQ(Crc32c("123456789"), 0xE3069283);
  EXPECT_EQ(Crc32c("6789", Crc32c("12345")), 0xE3069283);
  EXPECT_EQ(Crc32c(""), 0);
}

}  // namespace
}  // namespace stoa
