#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "stoa/admin.h"

namespace stoa {

// What the master asks of a region server. Thread-safe. Each call blocks,
// covers those regions of the table that the server has, and returns their
// first error.
class RegionHost {
 public:
  // Reads meta, and opens, alters and closes regions until they match it. It
  // carries no order, so it does no harm if it is late or repeated. An empty
  // name stands for every table but meta.
  virtual absl::Status Reconcile(absl::string_view table) = 0;

  virtual absl::Status Flush(absl::string_view table) = 0;
  virtual absl::Status Compact(absl::string_view table, Compaction kind) = 0;

 protected:
  ~RegionHost() = default;
};

}  // namespace stoa
