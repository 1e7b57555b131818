#include "db/engine/manifest_cut.h"

#include <algorithm>
#include <utility>

#include "db/engine/write/retry_records.h"

namespace stoa {

Manifest CutManifest(const Manifest& whole, const KeyRange& part) {
  Manifest cut{.flushed = whole.flushed, .last_stamp = whole.last_stamp};
  for (StoreFileEntry entry : whole.files) {
    // Retry records go whole to every part, since each also carries its
    // client's mark, which holds for all rows.
    if (entry.family != kRetryFamily) {
      KeyRange rows = entry.rows.Intersect(part);
      if (rows.empty()) continue;
      entry.clipped |= rows != entry.rows;
      entry.rows = std::move(rows);
    }
    cut.files.push_back(std::move(entry));
  }
  return cut;
}

// The two share no row, so neither the order between their files nor that
// between their sequence numbers means anything.
Manifest JoinManifests(const Manifest& low, const Manifest& high) {
  Manifest joined{.flushed = std::max(low.flushed, high.flushed),
                  .last_stamp = std::max(low.last_stamp, high.last_stamp),
                  .files = low.files};
  for (const StoreFileEntry& entry : high.files) {
    if (entry.family != kRetryFamily ||
        std::ranges::count(low.files, entry.name, &StoreFileEntry::name) == 0) {
      joined.files.push_back(entry);
    }
  }
  return joined;
}

}  // namespace stoa
