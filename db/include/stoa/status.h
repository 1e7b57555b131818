#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

// Returns from the calling function if the absl::Status is an error.
#define STOA_RETURN_IF_ERROR(expression)                              \
  do {                                                                \
    if (::absl::Status stoa_status = (expression); !stoa_status.ok()) \
        [[unlikely]]                                                  \
      return stoa_status;                                             \
  } while (false)

// Unwraps an absl::StatusOr into `target`, which may be a declaration, or
// returns its error.
#define STOA_ASSIGN_OR_RETURN(target, ...)                            \
  STOA_ASSIGN_OR_RETURN_AS(STOA_JOIN(stoa_result_, __LINE__), target, \
                           __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define STOA_ASSIGN_OR_RETURN_AS(result, target, ...) \
  auto result = (__VA_ARGS__);                        \
  if (!result.ok()) [[unlikely]]                      \
    return std::move(result).status();                \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define STOA_JOIN(a, b) STOA_JOIN_EXPANDED(a, b)
#define STOA_JOIN_EXPANDED(a, b) a##b

namespace stoa {

// "context: message", with the same code. OK stays OK.
absl::Status WithContext(const absl::Status& status, absl::string_view context);

}  // namespace stoa
