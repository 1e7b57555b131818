#pragma once

#include <functional>
#include <string>

#include "db/coord/coordinator.h"
#include "db/engine/tuning.h"
#include "db/fs/file_system.h"
#include "db/protocol/data_service.h"
#include "db/protocol/region_host.h"

namespace stoa {

// The master's ways to the rest of the database. They all outlive it.
struct Cluster {
  FileSystem& fs;
  const Coordinator& coordinator;
  DataService& meta_server;
  std::function<RegionHost&(const ServerId&)> host;
  Tuning tuning;
};

}  // namespace stoa
