#include "fsstore/dav/lock_guard.h"

#include "absl/strings/str_cat.h"
#include "fsstore/dav/href.h"
#include "fsstore/dav/refusal.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

absl::Status Locked(const Path& path, NodeType type, absl::string_view how) {
  return Refusal(
      423, absl::StrCat(path.ToString(), how),
      absl::StrCat("<D:lock-token-submitted><D:href>", Href(path, type),
                   "</D:href></D:lock-token-submitted>"));
}

}  // namespace

absl::StatusOr<Place> Place::Find(const Files& files, const LockTable& table,
                                  const Path& path) {
  Place place{.path = path};
  STOA_ASSIGN_OR_RETURN(place.location, files.Locate(path));
  STOA_ASSIGN_OR_RETURN(place.locks, table.Read(place.location.home));
  return place;
}

bool LockGuard::Holds(const Lock& lock) const {
  return lock.user == user_ && tokens_.contains(lock.token);
}

absl::Status LockGuard::CheckChange(const Place& place) const {
  return MayChange(place.locks, place.location.path)
             ? absl::OkStatus()
             : Locked(place.path, NodeType::kFile, " is locked");
}

absl::Status LockGuard::CheckRebind(const Place& place) const {
  STOA_RETURN_IF_ERROR(CheckChange(place));
  const absl::string_view path = place.location.path;
  if (!place.path.is_root() &&
      !MayChange(place.locks, path.substr(0, path.rfind('/')))) {
    return Locked(place.path.parent(), NodeType::kFolder, " is locked");
  }
  for (const Lock& lock : place.locks) {
    if (IsBelow(lock.path, path) && !Holds(lock) &&
        !MayChange(place.locks, lock.path)) {
      return Locked(place.path, NodeType::kFolder,
                    " holds something that is locked");
    }
  }
  return absl::OkStatus();
}

absl::Status LockGuard::CheckWrite(const Files& files,
                                   const Place& place) const {
  absl::Status as_new = CheckRebind(place);
  if (as_new.ok() || !files.Stat(place.path).ok()) return as_new;
  return CheckChange(place);
}

// Several locks on one path are all shared, and then any of them will do.
bool LockGuard::MayChange(const std::vector<Lock>& locks,
                          absl::string_view path) const {
  bool locked = false;
  for (const Lock& lock : locks) {
    if (!lock.Covers(path)) continue;
    if (Holds(lock)) return true;
    locked = true;
  }
  return !locked;
}

}  // namespace stoa::fsstore::dav
