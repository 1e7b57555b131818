#include "stoa/comparator.h"

#include <functional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "db/model/cell_order.h"
#include "db/model/filter/text_search.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr std::pair<char, bool RegexOptions::*> kRegexFlags[] = {
    {'i', &RegexOptions::ignore_case},
    {'m', &RegexOptions::multiline},
    {'s', &RegexOptions::dot_all},
    {'b', &RegexOptions::raw_bytes},
};

std::string RegexType(RegexOptions options) {
  std::string flags;
  for (const auto& [letter, option] : kRegexFlags) {
    if (options.*option) flags += letter;
  }
  if (flags == "s") return "regexstring";
  if (flags == "is") return "regexstringnocase";
  return absl::StrCat("regex/", flags);
}

std::optional<RegexOptions> ParseRegexType(absl::string_view type) {
  if (type == "regexstring") return RegexOptions{};
  if (type == "regexstringnocase") return RegexOptions{.ignore_case = true};
  if (!absl::ConsumePrefix(&type, "regex/")) return std::nullopt;
  RegexOptions options;
  size_t known = 0;
  for (const auto& [letter, option] : kRegexFlags) {
    options.*option = absl::StrContains(type, letter);
    known += options.*option;
  }
  if (known != type.size()) return std::nullopt;
  return options;
}

bool AnyBitSet(absl::string_view a, absl::string_view b, auto operation) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (operation(a[i], b[i]) != 0) return true;
  }
  return false;
}

}  // namespace

Comparator::Comparator(Kind kind, absl::string_view type,
                       absl::string_view operand)
    : kind_(kind),
      text_(absl::StrCat(type, ":", operand)),
      operand_start_(type.size() + 1) {}

Comparator Comparator::WithSearch(
    absl::StatusOr<std::shared_ptr<const TextSearch>> search) && {
  status_ = search.status();
  search_ = std::move(search).value_or(nullptr);
  return std::move(*this);
}

Comparator Comparator::Binary(absl::string_view bytes) {
  return {Kind::kBinary, "binary", bytes};
}

Comparator Comparator::BinaryPrefix(absl::string_view prefix) {
  return {Kind::kBinaryPrefix, "binaryprefix", prefix};
}

Comparator Comparator::Long(int64_t number) {
  Comparator comparator(Kind::kLong, "long", absl::StrCat(number));
  comparator.number_ = number;
  return comparator;
}

Comparator Comparator::BitAnd(absl::string_view bits) {
  return {Kind::kBitAnd, "bitand", bits};
}

Comparator Comparator::BitOr(absl::string_view bits) {
  return {Kind::kBitOr, "bitor", bits};
}

Comparator Comparator::BitXor(absl::string_view bits) {
  return {Kind::kBitXor, "bitxor", bits};
}

Comparator Comparator::Null() { return {Kind::kNull, "null", ""}; }

Comparator Comparator::Substring(absl::string_view text_in_any_case) {
  return Comparator(Kind::kSubstring, "substring", text_in_any_case)
      .WithSearch(TextSearch::ForSubstring(text_in_any_case));
}

Comparator Comparator::Regex(absl::string_view pattern, RegexOptions options) {
  return Comparator(Kind::kRegex, RegexType(options), pattern)
      .WithSearch(TextSearch::ForRegex(pattern, options));
}

absl::StatusOr<Comparator> Comparator::Parse(absl::string_view text) {
  const size_t colon = text.find(':');
  if (colon == absl::string_view::npos) {
    return absl::InvalidArgumentError(
        "a comparator needs a type, as in 'binary:abc'");
  }
  const absl::string_view type = text.substr(0, colon);
  const absl::string_view operand = text.substr(colon + 1);
  const auto checked = [](Comparator made) -> absl::StatusOr<Comparator> {
    STOA_RETURN_IF_ERROR(made.status());
    return made;
  };
  if (type == "binary") return Binary(operand);
  if (type == "binaryprefix") return BinaryPrefix(operand);
  if (type == "bitand") return BitAnd(operand);
  if (type == "bitor") return BitOr(operand);
  if (type == "bitxor") return BitXor(operand);
  if (type == "substring") return checked(Substring(operand));
  if (const std::optional<RegexOptions> options = ParseRegexType(type)) {
    return checked(Regex(operand, *options));
  }
  if (type == "null") {
    if (operand.empty()) return Null();
    return absl::InvalidArgumentError("nothing may follow 'null:'");
  }
  if (type == "long") {
    if (int64_t number = 0; absl::SimpleAtoi(operand, &number)) {
      return Long(number);
    }
    return absl::InvalidArgumentError("'long:' needs a 64-bit whole number");
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "unknown comparator '%s'; the comparators are binary, binaryprefix, "
      "substring, regexstring, regexstringnocase, regex/ with any of the flags "
      "imsb, long, bitand, bitor, bitxor and null",
      Printable(type.substr(0, 40))));
}

bool Comparator::Matches(CompareOp op, absl::string_view bytes) const {
  // To HBase, what a comparator without an order does not equal is below it.
  const auto holds_if = [op](bool equal) { return Holds(op, equal ? 0 : -1); };
  switch (kind_) {
    case Kind::kBinary:
      return Holds(op, CompareBytes(bytes, operand()));
    case Kind::kBinaryPrefix:
      return Holds(op,
                   CompareBytes(bytes.substr(0, operand().size()), operand()));
    case Kind::kLong: {
      const std::optional<int64_t> number = DecodeInt64(bytes);
      return number && Holds(op, (*number > number_) - (*number < number_));
    }
    case Kind::kBitAnd:
      return holds_if(AnyBitSet(bytes, operand(), std::bit_and<>()));
    case Kind::kBitOr:
      return holds_if(AnyBitSet(bytes, operand(), std::bit_or<>()));
    case Kind::kBitXor:
      return holds_if(AnyBitSet(bytes, operand(), std::bit_xor<>()));
    case Kind::kSubstring:
    case Kind::kRegex:
      return holds_if(search_->IsFoundIn(bytes));
    case Kind::kNull:
      break;
  }
  return holds_if(false);
}

}  // namespace stoa
