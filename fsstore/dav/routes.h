#pragma once

#include <functional>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "apps/http/routes.h"
#include "fsstore/store/file_store.h"

namespace stoa::fsstore {

struct DavOptions {
  // A local folder on the disk that holds the files. Clients are told that
  // disk's space as their quota; with none, they are told no quota.
  std::string disk;
  std::function<absl::Time()> now = absl::Now;  // For the timeouts of locks.
};

// Serves each user's files at /dav/, as WebDAV of class 2 (RFC 4918).
void AddDavRoutes(apps::http::Routes& routes, const FileStore& store,
                  DavOptions options = {});

}  // namespace stoa::fsstore
