#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa {

inline constexpr absl::string_view kDefaultNamespace = "default";

// Checks "table" or "namespace:table" by HBase's rules, and returns the one
// spelling that identifies it: "default:t" becomes "t".
absl::StatusOr<std::string> CanonicalTableName(absl::string_view name);

// kDefaultNamespace if the name has none.
absl::string_view NamespaceOf(absl::string_view canonical);

absl::Status ValidateNamespace(absl::string_view name);

}  // namespace stoa
