#include "loadgen/workload/dataset.h"

#include <limits>

#include "absl/strings/str_format.h"

namespace stoa::loadgen {

std::string Dataset::TableName() const {
  if (counters) return absl::StrFormat("loadgen_%d_counters", records);
  return absl::StrFormat("loadgen_%dx%dx%d", records, fields, value_bytes);
}

RowKey::RowKey(int64_t record) {
  uint64_t bits = Scramble(record);
  for (char& digit : digits_) {
    digit = "0123456789abcdef"[bits >> 60];
    bits <<= 4;
  }
}

std::vector<std::string> SplitKeys(int regions) {
  const uint64_t step = std::numeric_limits<uint64_t>::max() / regions;
  std::vector<std::string> keys;
  for (int region = 1; region < regions; ++region) {
    keys.push_back(absl::StrFormat("%016x", step * region));
  }
  return keys;
}

std::string FieldName(int field) {
  std::string name = "field";
  name += static_cast<char>('0' + field);
  return name;
}

Values::Values(int value_bytes) : bytes_(kStarts + value_bytes, '\0') {
  Random random(/*seed=*/0);
  for (char& byte : bytes_) byte = static_cast<char>(random.Next());
}

}  // namespace stoa::loadgen
