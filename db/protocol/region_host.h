#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/model/requests.h"
#include "stoa/admin.h"

namespace stoa {

// One owner's tenure of a region.
struct Tenure {
  RegionId region = 0;
  uint64_t epoch = 0;

  auto operator<=>(const Tenure&) const = default;
};

struct RegionReport {
  Tenure tenure;
  std::string problem;  // Empty if, and only if, it serves.
  int64_t requests = 0;
  int64_t file_bytes = 0;
  int64_t local_bytes = 0;

  double locality() const {
    return file_bytes == 0 ? 1
                           : static_cast<double>(local_bytes) /
                                 static_cast<double>(file_bytes);
  }
};

struct ServerReport {
  // Secondaries too, under their ReplicaId and their primary's epoch.
  std::vector<RegionReport> regions;
  // Rises whenever the server has left the master files to collect.
  uint64_t file_releases = 0;
};

// What the master asks of a region server. Thread-safe. Each call blocks, and
// returns the first error of the regions that it covers. No call can do harm by
// coming late, twice, or from a master that has been replaced.
class RegionHost {
 public:
  // Reads meta, and opens, alters and closes regions until they match it. An
  // empty name stands for every table but meta.
  virtual absl::Status Reconcile(absl::string_view table) = 0;

  // Flushes these regions, and commits that they have no owner. Passes over
  // tenures that have ended.
  virtual absl::Status Release(const std::vector<Tenure>& tenures) = 0;

  // Of the table's regions here; with an empty name of all, meta too.
  virtual absl::StatusOr<ServerReport> Report(absl::string_view table) = 0;
  // As Region::MiddleRow.
  virtual absl::StatusOr<std::string> MiddleRow(RegionId region) = 0;

  // These cover the table's regions here. One that is just coming or going is
  // ABORTED.
  virtual absl::Status Flush(absl::string_view table) = 0;
  virtual absl::Status Compact(absl::string_view table, Compaction kind) = 0;

  // As in Membership.
  virtual absl::Status SetDraining(bool draining) = 0;

 protected:
  ~RegionHost() = default;
};

}  // namespace stoa
