#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/engine/cursor.h"

namespace stoa {

// A primary's answer to a FollowRequest. The views point into its bytes.
struct ReplicaUpdate {
  uint64_t epoch = 0;
  // The primary's read point, at least `held` after the request reached it.
  Sequence visible = 0;
  absl::Duration held;

  // Unless this is 0, the secondary's schema and files are out of date.
  uint64_t files_version = 0;
  absl::string_view table;     // A TableRecord.
  absl::string_view manifest;  // Only `flushed` and `files` count.

  // The next LogRecords, all durable. They need not reach `visible`.
  std::vector<absl::string_view> writes;

  std::string Encode() const;
  static absl::StatusOr<ReplicaUpdate> Decode(absl::string_view bytes);
};

}  // namespace stoa
