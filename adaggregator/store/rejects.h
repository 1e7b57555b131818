#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

// A malformed event.
struct Reject {
  std::string where;  // Such as "ads.csv line 7".
  absl::string_view reason;
  absl::string_view record;
};

// For Tables::rejects. A replay writes the same row again. Only the start of a
// long record is kept.
RowMutation KeepReject(absl::string_view mark_name, int64_t position,
                       const Reject& reject);

// In the order of sources and positions.
absl::Status ForEachReject(const Tables& tables,
                           absl::FunctionRef<absl::Status(const Reject&)> use);

}  // namespace stoa::ads
