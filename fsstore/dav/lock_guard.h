#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "fsstore/dav/lock_table.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore::dav {

// A place, and the locks of its home as of one moment.
struct Place {
  static absl::StatusOr<Place> Find(const Files& files, const LockTable& table,
                                    const Path& path);

  Path path;
  Location location;
  std::vector<Lock> locks;
};

// Holds one request's changes against the locks. A refusal is 423.
class LockGuard {
 public:
  LockGuard(std::string user, std::set<std::string> tokens)
      : user_(std::move(user)), tokens_(std::move(tokens)) {}

  // Whether the request has the lock's token, and comes from its user.
  bool Holds(const Lock& lock) const;

  // To change the content or the properties of what is there.
  absl::Status CheckChange(const Place& place) const;
  // To add, remove or replace it, with all that is below it.
  absl::Status CheckRebind(const Place& place) const;
  // To write a file there, whether or not one exists.
  absl::Status CheckWrite(const Files& files, const Place& place) const;

 private:
  bool MayChange(const std::vector<Lock>& locks, absl::string_view path) const;

  std::string user_;
  std::set<std::string> tokens_;
};

}  // namespace stoa::fsstore::dav
