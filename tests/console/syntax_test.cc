#include "db/console/shell/syntax.h"

#include <gtest/gtest.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"
#include "tests/support/status.h"

namespace stoa::shell {
namespace {

// Each value in angle brackets, after its key if it has one.
std::string Shape(const std::vector<Value>& items,
                  const std::vector<Value>& keys = {}) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    absl::StrAppend(&text, keys.empty() ? "" : keys[i].text, "<",
                    Printable(items[i].text),
                    Shape(items[i].items, items[i].keys), ">");
  }
  return text;
}

std::string Parsed(absl::string_view source) {
  std::string text;
  for (const Statement& statement : test::Must(Parse(source))) {
    absl::StrAppend(&text, statement.command, Shape(statement.arguments), ";");
  }
  return text;
}

TEST(SyntaxTest, Statements) {
  EXPECT_EQ(Parsed(" # nothing"), "");
  EXPECT_EQ(Parsed("LIST; get('t','#;') # comment"), "list;get<t><#;>;");
  EXPECT_EQ(Parsed("a -1_000, true, ['x', 2,], {K => [], 'l' => {}}"),
            "a<-1000><true><<x><2>><K<>l<>>;");
  EXPECT_EQ(Parsed("a 't', K => 1,\n L => 2, 'f'"), "a<t><K<1>L<2>><f>;");
}

TEST(SyntaxTest, OnlyDoubleQuotesKnowBytes) {
  EXPECT_EQ(Parsed(R"(a "\x00\xfF\101\n\"")"), R"(a<\x00\xFFA\x0A">;)");
  EXPECT_EQ(Parsed(R"(a '\x00\'\\')"), R"(a<\x5Cx00'\x5C>;)");
}

TEST(SyntaxTest, TextPastedFromAWebPage) {
  EXPECT_EQ(Parsed("a\u00A0‘t’,\u00A0“u”"), "a<t><u>;");
  EXPECT_EQ(Parsed("a '’'"), R"(a<\xE2\x80\x99>;)");
}

TEST(SyntaxTest, AnUnfinishedStatementMayGoOn) {
  for (const char* source : {"a 't',", "a {K =>", "a ['x'", "a(", "a 't' \\"}) {
    STOA_EXPECT_ERROR(Parse(source), kOutOfRange, "expected") << source;
  }
}

TEST(SyntaxTest, ErrorsPointAtTheirCause) {
  struct Case {
    std::string source;
    size_t offset;
    const char* cause;
  };
  for (const Case& each :
       {Case{"a 't' 'u'", 6, "a comma"}, Case{"a t", 2, "quotes around t"},
        Case{"a 't", 2, "not closed"}, Case{"a 't,\n'", 2, "not closed"},
        Case{std::string("\xFF\xFEl\0s\0", 6), 3, "UTF-16"},
        Case{"a 007", 2, "leading zero"}, Case{"a 1.5", 2, "whole number"},
        Case{"a 9223372036854775808", 2, "64 bits"},
        Case{R"(a "\q")", 3, "unknown escape"},
        Case{"a K => 1, k => 2", 10, "twice"},
        Case{"a " + std::string(100'000, '['), 19, "too deeply"}}) {
    const absl::Status status = Parse(each.source).status();
    STOA_EXPECT_ERROR(status, kInvalidArgument, each.cause);
    EXPECT_EQ(OffsetOf(status), each.offset) << each.cause;
  }
}

}  // namespace
}  // namespace stoa::shell
