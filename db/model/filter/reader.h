#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/model/filter/comparison.h"
#include "stoa/filter.h"

namespace stoa::filter {

// Reads the tokens of the filter language, and the blanks between them. The
// first error sticks: after it the text seems to have ended, and values are
// meaningless.
class Reader {
 public:
  explicit Reader(absl::string_view text) : text_(text), rest_(text) {}

  const absl::Status& status() const { return status_; }
  // Where the next token starts.
  size_t position();
  void Fail(size_t position, absl::string_view problem);
  // Fails at the next token.
  void Expected(absl::string_view what);

  bool AtEnd() { return position() == text_.size(); }
  bool Sees(char symbol) { return !AtEnd() && rest_.front() == symbol; }
  bool Take(char symbol);
  void Expect(char symbol);
  // A run of letters, digits and signs, which may be empty.
  absl::string_view PeekWord();
  absl::string_view Word();
  bool TakeWord(absl::string_view word);

  // From 'it''s'.
  std::string Quoted();

 private:
  const absl::string_view text_;
  absl::string_view rest_;
  absl::Status status_;
};

// Reads the arguments of one call, after its opening parenthesis.
class Arguments {
 public:
  explicit Arguments(Reader& reader) : reader_(reader) {}

  bool HasMore() { return !reader_.AtEnd() && !reader_.Sees(')'); }
  bool NextIsBytes();

  std::string Bytes();
  bool Flag();
  int Int();
  int64_t Long();
  double Fraction();
  // Two arguments: the operator and the comparator.
  Comparison Compare();
  // Four arguments: each bound, and whether it is included.
  Interval Bounds();

 private:
  // Reads up to the next argument.
  Reader& Next();
  template <typename Number>
  Number ReadNumber(absl::string_view expected);

  Reader& reader_;
  bool needs_comma_ = false;
};

}  // namespace stoa::filter
