#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/fs/hdfs/data_nodes.h"

namespace stoa::hdfs {

class Heartbeats;

// Writes one new block through the chain of its DataNodes. The first error is
// final. For one thread at a time, besides the heartbeats.
class Pipeline {
 public:
  Pipeline(DataNodes& nodes, Heartbeats& heartbeats, wire::LocatedBlock block);
  ~Pipeline();

  // Comes first. Each node sets aside `capacity` bytes.
  absl::Status Connect(const std::string& client, int64_t capacity);

  // Waits only if the nodes have fallen far behind.
  absl::Status Append(absl::string_view bytes);
  // Returns once every node has all of the bytes.
  absl::Status Flush();
  // Likewise, on disk.
  absl::Status Sync();
  // Syncs and ends the block.
  absl::Status Finish();

  // With the size that has been appended.
  const wire::Block& block() const { return block_.block(); }

  // Has the node that most likely caused the error avoided, and returns the
  // error with that node's name. OK if there has been none.
  absl::Status Blame();

 private:
  friend class Heartbeats;
  enum class Demand : uint8_t { kNone, kSync, kFinish };

  void Beat() ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Settle(Demand demand) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Record(const absl::Status& status)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status Handshake(const wire::WriteRequest& request)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status SendBuffer(Demand demand) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status Send(int64_t offset, absl::string_view data, Demand demand)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status ReadAck() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status ProbeNodes();

  DataNodes& nodes_;
  Heartbeats& heartbeats_;
  wire::LocatedBlock block_;

  Mutex mu_;  // Held across I/O.
  absl::Status status_ ABSL_GUARDED_BY(mu_);
  std::optional<int> culprit_;  // Under the lock too.
  // Null before the block starts and after it ends.
  std::unique_ptr<Socket> socket_ ABSL_GUARDED_BY(mu_);
  // The end of the block, from the start of the chunk that holds `sent_bytes_`.
  std::string buffer_ ABSL_GUARDED_BY(mu_);
  int64_t sent_bytes_ ABSL_GUARDED_BY(mu_) = 0;
  int64_t synced_bytes_ ABSL_GUARDED_BY(mu_) = 0;
  int64_t sent_packets_ ABSL_GUARDED_BY(mu_) = 0;
  int64_t acked_packets_ ABSL_GUARDED_BY(mu_) = 0;
  bool idle_ ABSL_GUARDED_BY(mu_) = false;
};

// Keeps DataNodes from hanging up on idle pipelines. Thread-safe.
class Heartbeats {
 public:
  Heartbeats();

 private:
  friend class Pipeline;

  Mutex mu_;  // Taken before a pipeline's.
  absl::flat_hash_set<Pipeline*> pipelines_ ABSL_GUARDED_BY(mu_);
  PeriodicTask task_;
};

}  // namespace stoa::hdfs
