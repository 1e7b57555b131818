#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/compare_op.h"

namespace stoa {

class TextSearch;

struct RegexOptions {
  bool ignore_case = false;
  bool multiline = false;  // ^ and $ also match at each line.
  bool dot_all = true;     // . also matches a newline.
  // Each byte of the pattern and the text is one character. Otherwise both are
  // UTF-8, and the text's invalid bytes read as U+FFFD.
  bool raw_bytes = false;
};

// What a filter compares a key or a value with. Immutable and thread-safe. One
// that was built from a bad argument passes its error on to the filter.
class Comparator {
 public:
  enum class Kind : uint8_t {
    kBinary,
    kBinaryPrefix,
    kLong,
    kBitAnd,
    kBitOr,
    kBitXor,
    kNull,
    kSubstring,
    kRegex,
  };

  static Comparator Binary(absl::string_view bytes);
  // Compares no more than the first prefix.size() bytes.
  static Comparator BinaryPrefix(absl::string_view prefix);
  // Compares signed counters. What is not eight bytes wide fails every test.
  static Comparator Long(int64_t number);
  // Equal if the lengths agree and the operation leaves any bit set.
  static Comparator BitAnd(absl::string_view bits);
  static Comparator BitOr(absl::string_view bits);
  static Comparator BitXor(absl::string_view bits);
  // Equal to nothing that is stored, not even an empty value.
  static Comparator Null();
  // Equal if found anywhere in the text. Only for kEqual and kNotEqual.
  static Comparator Substring(absl::string_view text_in_any_case);
  static Comparator Regex(absl::string_view pattern, RegexOptions options = {});

  // The form in the filter language, without quotes, such as "binary:abc".
  static absl::StatusOr<Comparator> Parse(absl::string_view text);
  const std::string& ToString() const { return text_; }

  const absl::Status& status() const { return status_; }
  Kind kind() const { return kind_; }
  // What follows the colon.
  absl::string_view operand() const {
    return absl::string_view(text_).substr(operand_start_);
  }

  // Whether `bytes op this` holds. status() must be OK.
  bool Matches(CompareOp op, absl::string_view bytes) const;

 private:
  Comparator(Kind kind, absl::string_view type, absl::string_view operand);
  Comparator WithSearch(
      absl::StatusOr<std::shared_ptr<const TextSearch>> search) &&;

  Kind kind_;
  std::string text_;
  size_t operand_start_;
  int64_t number_ = 0;
  std::shared_ptr<const TextSearch> search_;
  absl::Status status_;
};

}  // namespace stoa
