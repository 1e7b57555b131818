#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

// The part of Ruby that people type into HBase's shell: a command and literals.
namespace stoa::shell {

struct Value {
  enum class Kind : uint8_t { kString, kNumber, kBoolean, kArray, kHash };

  Kind kind = Kind::kString;
  size_t offset = 0;  // Of its first byte in the source.
  std::string text;   // A string's bytes; decimal digits; "true" or "false".
  std::vector<Value> items;  // An array's, or a hash's values.
  std::vector<Value> keys;   // A hash's: one for each item, all different.
};

struct Statement {
  std::string command;  // In lower case.
  size_t offset = 0;
  // Pairs without braces count as one hash.
  std::vector<Value> arguments;
};

// Reads statements with semicolons between them. OUT_OF_RANGE means that the
// last one is not finished, and may go on in a further line.
absl::StatusOr<std::vector<Statement>> Parse(absl::string_view source);

// An error that knows where in the source its cause is. OK stays OK.
absl::Status At(size_t offset, absl::Status status);
absl::Status ErrorAt(size_t offset, absl::string_view message);
std::optional<size_t> OffsetOf(const absl::Status& status);

}  // namespace stoa::shell
