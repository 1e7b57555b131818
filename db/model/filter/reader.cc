#include "db/model/filter/reader.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "db/model/filter/node.h"
#include "stoa/bytes.h"

namespace stoa::filter {

size_t Reader::position() {
  rest_ = absl::StripLeadingAsciiWhitespace(rest_);
  return text_.size() - rest_.size();
}

void Reader::Fail(size_t position, absl::string_view problem) {
  if (!status_.ok()) return;
  constexpr size_t kExcerptBytes = 24;
  const absl::string_view excerpt = text_.substr(position, kExcerptBytes);
  status_ = absl::InvalidArgumentError(absl::StrFormat(
      "bad filter at column %d (%s): %s", position + 1,
      excerpt.empty() ? "the end"
                      : absl::StrCat("\"", Printable(excerpt), "\""),
      problem));
  rest_ = {};
}

void Reader::Expected(absl::string_view what) {
  Fail(position(), absl::StrCat("expected ", what));
}

bool Reader::Take(char symbol) {
  if (!Sees(symbol)) return false;
  rest_.remove_prefix(1);
  return true;
}

void Reader::Expect(char symbol) {
  if (!Take(symbol)) Expected(absl::StrFormat("'%c'", symbol));
}

absl::string_view Reader::PeekWord() {
  position();
  const auto end = std::ranges::find_if_not(rest_, [](char byte) {
    return absl::ascii_isalnum(byte) || absl::StrContains("<>=!+-._", byte);
  });
  return rest_.substr(0, end - rest_.begin());
}

absl::string_view Reader::Word() {
  const absl::string_view word = PeekWord();
  rest_.remove_prefix(word.size());
  return word;
}

bool Reader::TakeWord(absl::string_view word) {
  if (PeekWord() != word) return false;
  rest_.remove_prefix(word.size());
  return true;
}

std::string Reader::Quoted() {
  const size_t start = position();
  if (!Take('\'')) Expected("a string in single quotes");
  std::string bytes;
  while (true) {
    const size_t quote = rest_.find('\'');
    if (quote == absl::string_view::npos) {
      Fail(start, "the string has no closing quote");
      return {};
    }
    bytes.append(rest_.data(), quote);
    rest_.remove_prefix(quote + 1);
    if (!absl::ConsumePrefix(&rest_, "'")) return bytes;
    bytes += '\'';
  }
}

Reader& Arguments::Next() {
  if (std::exchange(needs_comma_, true) && !reader_.Take(',')) {
    reader_.Expected("',' and another argument");
  }
  return reader_;
}

bool Arguments::NextIsBytes() {
  const bool quoted = Next().Sees('\'');
  needs_comma_ = false;
  return quoted;
}

std::string Arguments::Bytes() { return Next().Quoted(); }

bool Arguments::Flag() {
  const size_t start = Next().position();
  const absl::string_view word = reader_.Word();
  if (absl::EqualsIgnoreCase(word, "true")) return true;
  if (!absl::EqualsIgnoreCase(word, "false")) {
    reader_.Fail(start, "expected true or false");
  }
  return false;
}

template <typename Number>
Number Arguments::ReadNumber(absl::string_view expected) {
  const size_t start = Next().position();
  const absl::string_view word = reader_.Word();
  Number number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end()) reader_.Fail(start, expected);
  return number;
}

int Arguments::Int() {
  return ReadNumber<int>("expected a 32-bit whole number");
}

int64_t Arguments::Long() {
  return ReadNumber<int64_t>("expected a 64-bit whole number");
}

double Arguments::Fraction() { return ReadNumber<double>("expected a number"); }

Comparison Arguments::Compare() {
  const size_t op_start = Next().position();
  const auto* op = std::ranges::find(kOperators, reader_.Word());
  if (op == std::end(kOperators)) {
    reader_.Fail(op_start, "expected <, <=, =, !=, >= or >");
  }
  const size_t start = Next().position();
  absl::StatusOr<Comparator> comparator = Comparator::Parse(reader_.Quoted());
  if (!comparator.ok()) {
    reader_.Fail(start, comparator.status().message());
    return {CompareOp::kEqual, Comparator::Null()};
  }
  return {static_cast<CompareOp>(op - kOperators), *std::move(comparator)};
}

Interval Arguments::Bounds() {
  Interval interval;
  interval.start = Bytes();
  interval.include_start = Flag();
  interval.stop = Bytes();
  interval.include_stop = Flag();
  return interval;
}

}  // namespace stoa::filter
