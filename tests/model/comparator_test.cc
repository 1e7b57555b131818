#include "stoa/comparator.h"

#include <gtest/gtest.h>

#include <string>

#include "stoa/bytes.h"
#include "stoa/limits.h"
#include "tests/support/status.h"

namespace stoa {
namespace {

using namespace std::string_literals;

// Which of <, = and > hold.
std::string Relation(absl::string_view bytes, const Comparator& comparator) {
  STOA_EXPECT_OK(comparator.status());
  std::string holding;
  if (comparator.Matches(CompareOp::kLess, bytes)) holding += '<';
  if (comparator.Matches(CompareOp::kEqual, bytes)) holding += '=';
  if (comparator.Matches(CompareOp::kGreater, bytes)) holding += '>';
  return holding;
}

bool Finds(absl::string_view pattern, absl::string_view text,
           RegexOptions options = {}) {
  return Relation(text, Comparator::Regex(pattern, options)) == "=";
}

TEST(ComparatorTest, BinaryOrdersUnsignedBytes) {
  EXPECT_EQ(Relation("a", Comparator::Binary("ab")), "<");
  EXPECT_EQ(Relation("ab", Comparator::Binary("ab")), "=");
  EXPECT_EQ(Relation("\x80", Comparator::Binary("ab")), ">");
  EXPECT_EQ(Relation("a", Comparator::BinaryPrefix("ab")), "<");
  EXPECT_EQ(Relation("abc", Comparator::BinaryPrefix("ab")), "=");
  EXPECT_EQ(Relation("b", Comparator::BinaryPrefix("ab")), ">");
}

TEST(ComparatorTest, LongOrdersSignedCountersOnly) {
  EXPECT_EQ(Relation(EncodeInt64(-1), Comparator::Long(5)), "<");
  EXPECT_EQ(Relation(EncodeInt64(5), Comparator::Long(5)), "=");
  EXPECT_EQ(Relation(EncodeInt64(5), Comparator::Long(-7)), ">");
  EXPECT_EQ(Relation("5", Comparator::Long(5)), "");
  EXPECT_FALSE(Comparator::Long(5).Matches(CompareOp::kNotEqual, "5"));
}

TEST(ComparatorTest, BitsAreEqualIfAnyRemainsSet) {
  EXPECT_EQ(Relation("\1\6", Comparator::BitAnd("\2\2")), "=");
  EXPECT_EQ(Relation("\1\4", Comparator::BitAnd("\2\2")), "<");
  EXPECT_EQ(Relation("\2", Comparator::BitAnd("\2\2")), "<");
  EXPECT_EQ(Relation("\1", Comparator::BitOr("\0"s)), "=");
  EXPECT_EQ(Relation("\0"s, Comparator::BitOr("\0"s)), "<");
  EXPECT_EQ(Relation("\x80", Comparator::BitXor("\1")), "=");
  EXPECT_EQ(Relation("\x80", Comparator::BitXor("\x80")), "<");
}

TEST(ComparatorTest, NullEqualsNothing) {
  EXPECT_EQ(Relation("", Comparator::Null()), "<");
}

TEST(ComparatorTest, SubstringIsLiteralAndIgnoresCase) {
  EXPECT_EQ(Relation("an ÉCLAIR.", Comparator::Substring("éclair.")), "=");
  EXPECT_EQ(Relation("an éclairs", Comparator::Substring("éclair.")), "<");
  EXPECT_EQ(Relation("\xFFx\0y"s, Comparator::Substring("X\0"s)), "=");
  EXPECT_EQ(Relation("", Comparator::Substring("")), "=");
}

TEST(RegexTest, ReadsInvalidUtf8AsReplacementCharacters) {
  EXPECT_TRUE(Finds("^.$", "é"));
  EXPECT_TRUE(Finds("^a\uFFFDz$", "a\xFFz"));
  EXPECT_TRUE(Finds("^.z$", "\xE2\x82z"));
  EXPECT_TRUE(Finds("^..$", "\xC0\x80"));
  EXPECT_TRUE(Finds("^.$", "\xED\xA0\x80"));
  EXPECT_FALSE(Finds("\\xFF", "\xFF"));
}

TEST(RegexTest, OptionsChangeTheMatch) {
  EXPECT_TRUE(Finds("a.b", "a\nb"));
  EXPECT_FALSE(Finds("a.b", "a\nb", {.dot_all = false}));
  EXPECT_FALSE(Finds("^b$", "a\nb\nc"));
  EXPECT_TRUE(Finds("^b$", "a\nb\nc", {.multiline = true}));
  EXPECT_FALSE(Finds("A", "a"));
  EXPECT_TRUE(Finds("A", "a", {.ignore_case = true}));
  EXPECT_TRUE(Finds("^..$", "é", {.raw_bytes = true}));
  EXPECT_TRUE(Finds("^\\xFF\x80$", "\xFF\x80", {.raw_bytes = true}));
}

TEST(RegexTest, UnderstandsJavaSpellings) {
  EXPECT_TRUE(Finds("a$", "a\r\n"));
  EXPECT_TRUE(Finds("a\\Z", "a\n"));
  EXPECT_FALSE(Finds("a\\z", "a\n"));
  EXPECT_TRUE(Finds("^\\s[\\s]\\S$", "\v\va"));
  EXPECT_TRUE(Finds("\\u00e9\\e\\0101", "é\033A"));
  EXPECT_TRUE(Finds("^\\p{Alpha}[\\p{Digit}x]\\P{Alpha}\\p{IsL}$", "a1-é"));
  EXPECT_TRUE(Finds("(?<year>\\d+)(?i:x)", "20X"));
  EXPECT_TRUE(Finds("^\\Q(?=$[\\E[]$*+]\\++$", "(?=$[$++"));
}

TEST(RegexTest, NamesWhatItCannotDo) {
  const std::pair<const char*, const char*> kCases[] = {
      {"ab(?=c)", "lookahead at byte 3"},
      {"(?<!a)b", "lookbehind"},
      {"(a)\\12", "backreference"},
      {"(?<n>a)\\k<n>", "backreference"},
      {"a*+", "possessive"},
      {"a{2}+", "possessive"},
      {"(?>a)", "atomic"},
      {"[a-z&&[^b]]", "intersection"},
      {"[a[b]]", "class within a class"},
      {"(?U)a", "flag"},
      {"\\uD83D\\uDE00", "surrogate"},
      {"(a", "missing )"},
      {"\\pL{1000}", "too large"},
  };
  for (const auto& [pattern, problem] : kCases) {
    STOA_EXPECT_ERROR(Comparator::Regex(pattern).status(), kInvalidArgument,
                      problem);
  }
}

TEST(RegexTest, PatternsHaveALimit) {
  std::string pattern(limits::kPatternBytes, 'k');
  STOA_EXPECT_OK(Comparator::Substring(pattern).status());
  pattern += 'k';
  STOA_EXPECT_ERROR(Comparator::Substring(pattern).status(), kInvalidArgument,
                    "limit of 16384 bytes");
  STOA_EXPECT_ERROR(Comparator::Regex(pattern).status(), kInvalidArgument,
                    "limit of 16384 bytes");
}

}  // namespace
}  // namespace stoa
