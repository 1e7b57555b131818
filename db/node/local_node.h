#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/base/clock.h"
#include "db/engine/tuning.h"
#include "db/fs/file_system.h"
#include "db/protocol/transport.h"

namespace stoa {

struct NodeOptions {
  // The caller makes sure that no other node is using it.
  std::shared_ptr<FileSystem> fs;
  const Clock* clock = &SystemClock();  // Must outlive the node.
  // If false, a file system with no database in it is NOT_FOUND. One that holds
  // anything else, or a newer format, is refused either way, and left
  // untouched.
  bool create = true;
  int64_t memory_bytes = 256 << 20;
  Tuning tuning;
};

// A master and a region server in one process, and the direct way to them.
class LocalNode : public Transport {
 public:
  // Returns once every region has been recovered and is serving, or has failed
  // to open; calls to those get the reason.
  static absl::StatusOr<std::shared_ptr<LocalNode>> Start(
      const NodeOptions& options);

  // Finishes the calls in flight and flushes every region. After an error the
  // writes are still in the log. Later calls are kNotServing. Destruction stops
  // the node too.
  virtual absl::Status Stop() = 0;
};

}  // namespace stoa
