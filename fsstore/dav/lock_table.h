#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "stoa/table.h"

namespace stoa::fsstore::dav {

inline constexpr size_t kMaxLockBytes = 1 << 20;  // Of one home's, in all.

// Whether `path` lies in `folder`, at any depth. Both are a Location::path.
bool IsBelow(absl::string_view path, absl::string_view folder);

// A write lock. It is on a place, not on what lies there.
struct Lock {
  std::string token;
  std::string path;   // A Location::path.
  std::string user;   // Nobody else can use the token.
  std::string owner;  // The client's DAV:owner element, or empty.
  bool deep = false;
  bool shared = false;
  absl::Time expires;

  bool Covers(absl::string_view other) const {
    return other == path || (deep && IsBelow(other, path));
  }
};

// The locks of every server on a database. Those of one home are one cell, so
// one read finds all that bear on a path, and one conditional write grants a
// lock only if no rival has come in anywhere above or below. Thread-safe.
class LockTable {
 public:
  LockTable(Table table, std::function<absl::Time()> now)
      : table_(std::move(table)), now_(std::move(now)) {}

  absl::Time now() const { return now_(); }

  // Those that have not expired.
  absl::StatusOr<std::vector<Lock>> Read(absl::string_view home) const;

  // Stores what `edit` makes of them, atomically; it may run several times. Its
  // error changes nothing. Past kMaxLockBytes it is RESOURCE_EXHAUSTED.
  absl::Status Change(
      absl::string_view home,
      absl::FunctionRef<absl::Status(std::vector<Lock>&)> edit) const;

 private:
  absl::StatusOr<std::string> ReadCell(absl::string_view home) const;

  Table table_;
  std::function<absl::Time()> now_;
};

}  // namespace stoa::fsstore::dav
