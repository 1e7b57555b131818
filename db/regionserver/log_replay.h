#pragma once

#include "db/fs/file_system.h"
#include "db/regionserver/region_map.h"

namespace stoa {

// Replays into open regions what their last owners logged, reading each log
// once, and flushing as memory fills. Each region ends up either replayed or
// with its failure set; doing it again after a failure is safe.
void ReplayLogs(FileSystem& fs, const HostedRegions& regions);

}  // namespace stoa
