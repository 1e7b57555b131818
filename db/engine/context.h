#pragma once

#include <cstdint>

#include "db/base/clock.h"
#include "db/engine/hfile/block_cache.h"
#include "db/engine/mob/mob_reader.h"
#include "db/engine/tuning.h"
#include "db/fs/file_system.h"
#include "db/model/requests.h"

namespace stoa {

// What the regions of one server share. It all outlives them.
struct EngineContext {
  FileSystem& fs;
  const Clock& clock;
  const Tuning& tuning;
  BlockCache& cache;
  MobReader& mob;
};

struct RegionIdentity {
  RegionId id = 0;
  KeyRange range;
  // Rises each time that the region is opened.
  uint64_t epoch = 0;
};

}  // namespace stoa
