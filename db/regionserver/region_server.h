#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/base/clock.h"
#include "db/coord/coordinator.h"
#include "db/engine/tuning.h"
#include "db/fs/file_system.h"
#include "db/protocol/data_service.h"
#include "db/protocol/region_host.h"

namespace stoa {

// Hosts the regions that meta gives it. Thread-safe.
class RegionServer : public RegionHost {
 public:
  // Everything that the references name must outlive the server.
  struct Options {
    FileSystem& fs;
    const Clock& clock;
    Coordinator& coordinator;
    Tuning tuning;
    int64_t memory_bytes = 0;
    std::string address;
    // Names this run of the server, and salts its logs.
    uint64_t random = 0;
    // Tells the master that meta no longer names some files. Must not block.
    std::function<void()> on_files_released;
  };

  // Starts its logs and registers. It has no region until it is told to
  // reconcile.
  static absl::StatusOr<std::unique_ptr<RegionServer>> Start(Options options);
  // Stops the server.
  virtual ~RegionServer() = default;

  virtual DataService& data() = 0;

  // Finishes the calls in flight, and flushes and gives up every region. After
  // an error the writes are still in the log.
  virtual absl::Status Stop() = 0;
};

}  // namespace stoa
