#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::filter {

// Rewrites what RE2 spells differently from java.util.regex, and refuses, by
// name, what RE2 lacks or would misread. Other mistakes are left for RE2.
absl::StatusOr<std::string> JavaRegexToRe2(absl::string_view pattern);

}  // namespace stoa::filter
