#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "apps/http/message.h"
#include "fsstore/dav/lock_guard.h"
#include "fsstore/dav/lock_table.h"
#include "fsstore/store/file_store.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore::dav {

// What all requests share.
struct Site {
  FileStore store;
  LockTable locks;
  std::string disk;  // As in DavOptions.
};

enum class Depth : uint8_t { kZero, kOne, kInfinity };

// One request whose If header holds. It must not outlive the request.
struct Exchange {
  static absl::StatusOr<Exchange> Begin(const Site& site,
                                        const apps::http::Request& request);

  // Infinity if the request does not say.
  absl::StatusOr<Depth> depth() const;
  absl::StatusOr<Place> Find(const Path& where) const {
    return Place::Find(files, site.locks, where);
  }
  // What lies at `path`, if If-Match and its kin hold for it.
  absl::StatusOr<Info> StatTarget() const;
  // For the store's `if_etag`, so that no write slips in between the request's
  // conditions and its change.
  std::optional<std::string> EtagToKeep(const Info& target) const;

  const Site& site;
  const apps::http::Request& request;
  Files files;
  Path path;
  LockGuard guard;
  std::optional<std::string> etag_seen;  // Of `path`, by the If header.
};

}  // namespace stoa::fsstore::dav
