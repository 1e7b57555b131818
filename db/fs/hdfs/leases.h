#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/fs/hdfs/name_node.h"

namespace stoa::hdfs {

// Takes a file from its writer: HDFS stops the pipeline, settles on a size that
// covers all that was acknowledged, and closes the file.
class LeaseRecovery {
 public:
  explicit LeaseRecovery(std::string path,
                         absl::Duration delay = absl::ZeroDuration());

  const std::string& path() const { return path_; }

  // Starts it, or looks how it is going. True if the file is closed or gone.
  absl::StatusOr<bool> Advance(NameNode& name_node,
                               std::optional<absl::Duration> patience = {});

 private:
  std::string path_;
  // A recovery can get stuck on a dead DataNode, but asking again too early
  // makes it start over.
  absl::Duration ask_at_;
  absl::Duration ask_interval_ = absl::Seconds(4);
};

// Keeps this client's lease alive while it writes, and has the files that it
// gave up closed. Thread-safe.
class Leases {
 public:
  explicit Leases(NameNode& name_node);

  void Opened() ABSL_LOCKS_EXCLUDED(mu_);
  // One of these follows each Opened.
  void Closed() ABSL_LOCKS_EXCLUDED(mu_);
  void Abandoned(uint64_t file_id) ABSL_LOCKS_EXCLUDED(mu_);

 private:
  void Renew() ABSL_LOCKS_EXCLUDED(mu_);
  void CloseAbandoned() ABSL_LOCKS_EXCLUDED(mu_);

  NameNode& name_node_;
  Mutex mu_;
  int open_files_ ABSL_GUARDED_BY(mu_) = 0;
  std::vector<LeaseRecovery> abandoned_ ABSL_GUARDED_BY(mu_);
  // Only the task uses these two.
  absl::Duration renew_at_;
  std::vector<LeaseRecovery> recoveries_;
  PeriodicTask task_;
};

}  // namespace stoa::hdfs
