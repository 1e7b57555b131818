#include "apps/sink/decoder.h"

#include "stoa/limits.h"

namespace stoa::apps::sink {

void Effects::Increment(absl::string_view row, absl::string_view family,
                        absl::string_view qualifier, int64_t amount) {
  Add(row, family, qualifier).amount = amount;
}

void Effects::Set(absl::string_view row, absl::string_view family,
                  absl::string_view qualifier, absl::string_view value) {
  Change& change = Add(row, family, qualifier);
  change.is_set = true;
  change.value = Keep(value);
}

Effects::Change& Effects::Add(absl::string_view row, absl::string_view family,
                              absl::string_view qualifier) {
  past_limits_ |= row.empty() || std::ssize(row) > limits::kRowKeyBytes ||
                  std::ssize(qualifier) > limits::kQualifierBytes;
  Change& change = changes_.emplace_back();
  change.row = Keep(row);
  change.column = Keep(family);
  bytes_.push_back(':');
  change.column.size += 1 + Keep(qualifier).size;
  return change;
}

Effects::Slice Effects::Keep(absl::string_view text) {
  const Slice slice = {bytes_.size(), text.size()};
  bytes_.append(text.data(), text.size());
  past_limits_ |= std::ssize(bytes_) > limits::kDefaultValueBytes;
  return slice;
}

void Effects::Clear() {
  bytes_.clear();
  changes_.clear();
  labels_.clear();
  time_ = absl::InfinitePast();
  past_limits_ = false;
}

}  // namespace stoa::apps::sink
