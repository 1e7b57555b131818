#include "tests/simulation/comparisons.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "stoa/bytes.h"

namespace stoa::simulation {
namespace {

using Bytes = const std::string&;

// What a comparator without an order does not equal lies below it.
Comparison Unordered(CompareOp op, Comparator comparator,
                     std::function<bool(Bytes)> equals) {
  return {op, std::move(comparator), [equals = std::move(equals)](Bytes bytes) {
            return equals(bytes) ? 0 : -1;
          }};
}

Comparison Long(CompareOp op, int64_t number) {
  return {op, Comparator::Long(number), [=](Bytes bytes) -> std::optional<int> {
            const std::optional<int64_t> value = DecodeInt64(bytes);
            if (!value) return std::nullopt;
            return *value < number ? -1 : static_cast<int>(*value > number);
          }};
}

template <typename Operation>
Comparison Bits(CompareOp op, Comparator (*make)(absl::string_view),
                Bytes bits) {
  return Unordered(op, make(bits), [=](Bytes bytes) {
    const auto leave_none = [](char a, char b) {
      return Operation()(a, b) == 0;
    };
    return bytes.size() == bits.size() &&
           !std::ranges::equal(bytes, bits, leave_none);
  });
}

Comparison AnyBits(Random& random, CompareOp op, std::string bits) {
  if (random.OneIn(2)) bits.assign(bits.size(), random.Pick({'\0', '\2'}));
  switch (random.Below(3)) {
    case 0:
      return Bits<std::bit_and<>>(op, Comparator::BitAnd, bits);
    case 1:
      return Bits<std::bit_or<>>(op, Comparator::BitOr, bits);
    default:
      return Bits<std::bit_xor<>>(op, Comparator::BitXor, bits);
  }
}

Comparison Substring(CompareOp op, Bytes part) {
  return Unordered(op, Comparator::Substring(part), [=](Bytes bytes) {
    return absl::StrContains(absl::AsciiStrToLower(bytes),
                             absl::AsciiStrToLower(part));
  });
}

Comparison AnyRegex(Random& random, CompareOp op, Bytes sample) {
  const char last = sample.empty() ? 'a' : sample.back();
  switch (random.Below(4)) {
    case 0:
      return Unordered(
          op,
          Comparator::Regex(
              absl::StrFormat(R"(\x%02x\z)", static_cast<uint8_t>(last)),
              {.raw_bytes = true}),
          [=](Bytes bytes) { return bytes.ends_with(last); });
    case 1:
      return Unordered(op, Comparator::Regex("^.{3}", {.raw_bytes = true}),
                       [](Bytes bytes) { return bytes.size() >= 3; });
    case 2:
      return Unordered(op, Comparator::Regex("^(A|V1)", {.ignore_case = true}),
                       [](Bytes bytes) {
                         return absl::StartsWithIgnoreCase(bytes, "a") ||
                                absl::StartsWithIgnoreCase(bytes, "v1");
                       });
    default:
      // The dot must also cross bytes that are not UTF-8.
      return Unordered(op, Comparator::Regex("a.*b"), [](Bytes bytes) {
        return bytes.find('b', bytes.find('a')) != std::string::npos;
      });
  }
}

}  // namespace

bool Comparison::operator()(const std::string& bytes) const {
  const std::optional<int> sign = order(bytes);
  return sign && Holds(op, *sign);
}

Comparison NewComparison(Random& random, const std::string& sample) {
  const auto op = static_cast<CompareOp>(random.Below(6));
  const CompareOp equality =
      random.Pick({CompareOp::kEqual, CompareOp::kNotEqual});
  const std::string prefix = sample.substr(0, 2);
  switch (random.Below(12)) {
    case 0:
      return Long(op, random.Between(-5, 100));
    case 1:
      return AnyBits(random, op, sample);
    case 2:
      return Unordered(op, Comparator::Null(), [](Bytes) { return false; });
    case 3:
      return Substring(equality, random.Pick({"A", "aB", "V1", ".", "f"}));
    case 4:
      return AnyRegex(random, equality, sample);
    case 5:
    case 6:
      return {op, Comparator::BinaryPrefix(prefix), [=](Bytes bytes) {
                return bytes.compare(0, prefix.size(), prefix);
              }};
    default:
      return {op, Comparator::Binary(sample),
              [=](Bytes bytes) { return bytes.compare(sample); }};
  }
}

}  // namespace stoa::simulation
