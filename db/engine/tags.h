#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "stoa/cell.h"

// A cell's tags, in HBase's form: each is a length (2), a type (1) and a value.
namespace stoa {

enum class TagType : uint8_t {
  kMobReference = 5,  // The cell's value says where the real one is.
  kMobTable = 6,      // The table that wrote that MOB file.
  kTtl = 8,           // Milliseconds (8).
};

void AppendTag(TagType type, absl::string_view value, std::string& tags);
std::optional<absl::string_view> FindTag(absl::string_view tags, TagType type);

// The time from which the cell's own TTL hides it; kLatest if it has none.
Timestamp ExpiryOfTagged(Cell cell);
inline Timestamp Expiry(Cell cell) {
  return cell.tags().empty() ? kLatest : ExpiryOfTagged(cell);
}

}  // namespace stoa
