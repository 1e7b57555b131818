#pragma once

#include <cstdint>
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
#include "db/protocol/transport.h"

namespace stoa {

// Hosts the regions that meta gives it, for one run under one name.
// Thread-safe.
class RegionServer : public RegionHost {
 public:
  // Everything that the references name must outlive the server.
  struct Options {
    FileSystem& fs;
    const Clock& clock;
    Coordinator& coordinator;
    Transport* peers = nullptr;  // Null if it is the database's only server.
    Tuning tuning;
    int64_t memory_bytes = 0;
    // Starts the server's name, and tells it from those of other databases.
    std::string database_id;
    // Ends the name, and salts the logs.
    uint64_t random = 0;
  };

  // Starts its logs.
  static absl::StatusOr<std::unique_ptr<RegionServer>> Start(
      const Options& options);
  // Stops the server.
  virtual ~RegionServer() = default;

  virtual DataService& data() = 0;

  // Makes it known to the master, which then gives it regions. Call it once.
  virtual absl::Status Join(const std::string& address) = 0;

  // An error says why this run must end, so that others can take over: its
  // session has expired, or its log is fenced or keeps failing. Call it
  // regularly, from one thread.
  virtual absl::Status CheckFitToServe() = 0;

  // Has the master move the regions to other servers. Returns when none is
  // left, or when there is no master, no other server, or no progress. If meta
  // is still here then, it also waits for the others that are stopping.
  virtual void Drain() = 0;

  // Finishes the calls in flight, and flushes and gives up every region if it
  // is fit to. Whatever is not flushed is still in the log.
  virtual absl::Status Stop() = 0;
};

}  // namespace stoa
