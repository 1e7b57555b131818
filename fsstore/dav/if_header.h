#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

// WebDAV's If header (RFC 4918, section 10.4).
namespace stoa::fsstore::dav {

inline constexpr size_t kMaxIfLists = 256;

struct IfCondition {
  enum class Kind : uint8_t { kLockToken, kEntityTag };

  Kind kind = Kind::kLockToken;
  std::string value;  // An entity tag keeps its quotes.
  bool negated = false;
};

// Holds if all of its conditions do. The header holds if one of its lists does.
struct IfList {
  std::string url;  // What it speaks of; empty for the request's own.
  std::vector<IfCondition> conditions;
};

// Also takes a token without its angle brackets, as Explorer may send it.
absl::StatusOr<std::vector<IfList>> ParseIfHeader(absl::string_view header);

}  // namespace stoa::fsstore::dav
