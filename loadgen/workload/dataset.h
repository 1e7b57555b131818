#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "loadgen/workload/random.h"

namespace stoa::loadgen {

inline constexpr absl::string_view kFamily = "lg";

// The rows that a workload runs on, numbered from 0.
struct Dataset {
  int64_t records = 0;
  int fields = 1;  // Cells in each row; at most 10.
  int value_bytes = 100;
  bool counters = false;  // Values start at zero instead of being random.

  // Spells out the shape, so a table never has to change to suit a run.
  std::string TableName() const;
};

// The key of a record: its scrambled number, as 16 hexadecimal digits. Records
// thus arrive in no key order, and spread evenly over regions.
class RowKey {
 public:
  explicit RowKey(int64_t record);

  absl::string_view view() const { return {digits_.data(), digits_.size()}; }
  std::string str() const { return std::string(view()); }

 private:
  std::array<char, 16> digits_;
};

// The keys that cut a table into `regions` equal parts.
std::vector<std::string> SplitKeys(int regions);

// "field0", "field1" and so on.
std::string FieldName(int field);

// Random values of one size, at no cost each: they are slices of one buffer.
class Values {
 public:
  explicit Values(int value_bytes);

  absl::string_view Pick(Random& random) const {
    return {bytes_.data() + random.Below(kStarts), bytes_.size() - kStarts};
  }

 private:
  static constexpr int64_t kStarts = 1 << 16;

  std::string bytes_;
};

}  // namespace stoa::loadgen
