#pragma once

#include <cstdint>
#include <memory>

#include "db/catalog/log_folders.h"
#include "db/coord/coordinator.h"
#include "db/engine/context.h"
#include "db/regionserver/region_map.h"
#include "db/regionserver/scanner_table.h"
#include "db/regionserver/write_lane.h"

namespace stoa {

// What the parts of a region server share. Each member is thread-safe.
struct ServerState {
  // The rest of the memory is left to calls in flight, the log's buffers, open
  // files, and flushes and compactions.
  static constexpr int64_t kMemStorePercent = 45;
  static constexpr int64_t kCachePercent = 40;
  static constexpr int64_t kMetaMemoryBytes = 64 << 20;

  ServerState(FileSystem& fs, const Clock& clock, const Tuning& settings,
              int64_t memory_bytes, uint64_t random, bool has_peers)
      : in_cluster(has_peers),
        tuning(settings),
        cache(memory_bytes / 100 * kCachePercent),
        mob(fs, cache),
        engine{fs, clock, tuning, cache, mob},
        data_lane(memory_bytes / 100 * kMemStorePercent),
        scanners(random) {}

  WriteLane& lane(LogKind kind) {
    return kind == LogKind::kMeta ? meta_lane : data_lane;
  }

  // Whether what the server has read so far is still the newest there is.
  bool HoldsLease() const { return membership->lease().Holds(); }

  // Others can take over its regions, so no trouble of its own is final.
  const bool in_cluster;
  // Set once, before the first region comes.
  std::unique_ptr<Membership> membership;
  const Tuning tuning;
  BlockCache cache;
  MobReader mob;
  const EngineContext engine;
  WriteLane data_lane;
  WriteLane meta_lane{kMetaMemoryBytes};
  RegionMap regions;
  ScannerTable scanners;
};

}  // namespace stoa
