#include "fsstore/dav/lock_table.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "fsstore/dav/locks.pb.h"
#include "fsstore/store/file_store.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

constexpr uint32_t kFormat = 1;
constexpr char kColumn[] = "dav";
constexpr int kAttempts = 100;

// The slash keeps it from being empty outside the homes.
std::string RowOf(absl::string_view home) { return absl::StrCat("/", home); }

absl::StatusOr<std::vector<Lock>> Decode(const std::string& cell,
                                         absl::Time now) {
  std::vector<Lock> locks;
  if (cell.empty()) return locks;
  StoredLocks stored;
  if (!stored.ParseFromString(cell) || stored.format() != kFormat) {
    return absl::DataLossError(
        "the stored locks are damaged, or from a newer fsstore");
  }
  for (const StoredLocks::Entry& entry : stored.locks()) {
    const absl::Time expires = absl::FromUnixMillis(entry.expires_ms());
    if (expires <= now) continue;
    locks.push_back({.token = entry.token(),
                     .path = entry.path(),
                     .user = entry.user(),
                     .owner = entry.owner(),
                     .deep = entry.deep(),
                     .shared = entry.shared(),
                     .expires = expires});
  }
  return locks;
}

std::string Encode(const std::vector<Lock>& locks) {
  StoredLocks stored;
  stored.set_format(kFormat);
  for (const Lock& lock : locks) {
    StoredLocks::Entry& entry = *stored.add_locks();
    entry.set_token(lock.token);
    entry.set_path(lock.path);
    entry.set_user(lock.user);
    entry.set_owner(lock.owner);
    entry.set_deep(lock.deep);
    entry.set_shared(lock.shared);
    entry.set_expires_ms(absl::ToUnixMillis(lock.expires));
  }
  return stored.SerializeAsString();
}

}  // namespace

bool IsBelow(absl::string_view path, absl::string_view folder) {
  return path.size() > folder.size() && path[folder.size()] == '/' &&
         absl::StartsWith(path, folder);
}

absl::StatusOr<std::vector<Lock>> LockTable::Read(
    absl::string_view home) const {
  STOA_ASSIGN_OR_RETURN(const std::string cell, ReadCell(home));
  return Decode(cell, now());
}

absl::Status LockTable::Change(
    absl::string_view home,
    absl::FunctionRef<absl::Status(std::vector<Lock>&)> edit) const {
  for (int attempt = 1; attempt <= kAttempts; ++attempt) {
    STOA_ASSIGN_OR_RETURN(std::string before, ReadCell(home));
    STOA_ASSIGN_OR_RETURN(std::vector<Lock> locks, Decode(before, now()));
    STOA_RETURN_IF_ERROR(edit(locks));
    std::string after = Encode(locks);
    if (after.size() > std::max(kMaxLockBytes, before.size())) {
      return absl::ResourceExhaustedError(
          "this home has too many locks; release some, or let them time out");
    }
    absl::Status written =
        table_.Apply(RowMutation(RowOf(home))
                         .IfEquals(kLockFamily, kColumn, std::move(before))
                         .Set(kLockFamily, kColumn, std::move(after)));
    if (!absl::IsAborted(written)) return written;
    absl::SleepFor(
        absl::Microseconds(absl::Uniform(absl::BitGen(), 0, 500 * attempt)));
  }
  return absl::UnavailableError("the locks keep changing; try again");
}

absl::StatusOr<std::string> LockTable::ReadCell(absl::string_view home) const {
  STOA_ASSIGN_OR_RETURN(
      const std::optional<Row> row,
      table_.Get(RowOf(home), {.columns = {{kLockFamily, kColumn}}}));
  return std::string(row ? row->Value(kLockFamily, kColumn).value_or("") : "");
}

}  // namespace stoa::fsstore::dav
