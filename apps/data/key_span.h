#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "stoa/query.h"

namespace stoa::apps::data::internal {

// A run of consecutive keys, whatever their types. Its bounds leave the salt
// out. Each Keep narrows it, and takes the bytes that follow the prefix.
class KeySpan {
 public:
  // `salts` is 0 for keys without one. `salt` is set if the prefix decides it.
  KeySpan(std::string prefix, size_t prefix_parts, int salts,
          std::optional<char> salt);

  // What all of its keys have in common.
  size_t prefix_parts() const { return prefix_parts_; }
  size_t prefix_bytes() const { return prefix_.size(); }

  void KeepStartingWith(absl::string_view bytes);
  // Keeps the keys that sort after those which start with `bytes`, or before
  // them; and with `inclusive`, those too.
  void KeepAfter(absl::string_view bytes, bool inclusive);
  void KeepBefore(absl::string_view bytes, bool inclusive);
  // Keeps what a scan in that direction yields after this whole row key.
  void KeepPast(absl::string_view row, bool reverse);

  // The row keys: one range for each salt that may have any.
  std::vector<KeyRange> Ranges() const;

 private:
  std::string prefix_;
  size_t prefix_parts_;
  int salts_;
  std::optional<char> salt_;
  std::optional<KeyRange> range_;  // Unset once nothing is left.
};

// A region for each salt.
std::vector<std::string> SaltSplitKeys(int salts);

}  // namespace stoa::apps::data::internal
