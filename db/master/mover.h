#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/engine/manifest.h"
#include "db/master/assigner.h"

namespace stoa {

// Moves, splits and merges regions. Each has the owners release them, and then
// makes one write to meta; so a crash leaves either the old regions or the new,
// and at worst without an owner. ABORTED means that meta is no longer as the
// caller saw it. Thread-safe.
class Mover {
 public:
  Mover(const Cluster& cluster, const Catalog& catalog, Mandate& mandate,
        Assigner& assigner)
      : cluster_(cluster),
        catalog_(catalog),
        mandate_(mandate),
        assigner_(assigner) {}

  struct Move {
    RegionRecord region;
    ServerId to;
  };
  // The regions pause together. The table may be meta.
  absl::Status MoveRegions(const std::string& table,
                           absl::Span<const Move> moves);

  // `key` must lie inside the region, after its start.
  absl::Status Split(const std::string& table, const RegionRecord& region,
                     const std::string& key);
  // Does nothing if the region's files have fewer than two rows.
  absl::Status SplitInTheMiddle(const std::string& table,
                                const RegionRecord& region);
  absl::Status Merge(const std::string& table, const RegionRecord& low,
                     const RegionRecord& high);

 private:
  // A region that is to be made.
  struct Piece {
    KeyRange range;
    Manifest manifest;
  };
  using Cutter =
      absl::FunctionRef<std::vector<Piece>(const std::vector<Manifest>&)>;

  // Has the regions released, and runs `next`. After a failure they get an
  // owner again.
  absl::Status WhileClosed(const std::string& table,
                           const std::vector<RegionRecord>& regions,
                           absl::FunctionRef<absl::Status()> next);
  absl::Status Release(const std::vector<RegionRecord>& regions);
  // Replaces the regions with what `cut` makes of their manifests.
  absl::Status Reshape(const std::string& table,
                       const std::vector<RegionRecord>& regions, Cutter cut);

  const Cluster& cluster_;
  const Catalog& catalog_;
  Mandate& mandate_;
  Assigner& assigner_;
};

}  // namespace stoa
