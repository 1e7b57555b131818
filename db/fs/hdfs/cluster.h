#pragma once

#include <atomic>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "db/fs/hdfs/config.h"
#include "db/fs/hdfs/data_nodes.h"
#include "db/fs/hdfs/leases.h"
#include "db/fs/hdfs/name_node.h"
#include "db/fs/hdfs/pipeline.h"
#include "stoa/status.h"

namespace stoa::hdfs {

// What a file system shares with its open files, which may outlive it.
struct Cluster {
  explicit Cluster(Config settings) : config(std::move(settings)) {}

  std::string Url(absl::string_view path) const {
    return absl::StrCat("hdfs://", config.authority, path);
  }

  // "cannot ACTION URL: message", with the same code. OK stays OK.
  absl::Status Explain(const absl::Status& status, absl::string_view action,
                       absl::string_view path) const {
    if (status.ok()) return status;
    return WithContext(status, absl::StrCat("cannot ", action, " ", Url(path)));
  }

  Config config;  // Complete, and constant, once the file system is open.
  NameNode name_node{config};
  DataNodes data_nodes{config};
  Leases leases{name_node};
  Heartbeats heartbeats;
  // Logs in a row that have ended early for lack of replicas.
  std::atomic<int> thin_logs = 0;
};

// For encryption and erasure coding.
inline absl::Status UnsupportedError(absl::string_view what) {
  return absl::FailedPreconditionError(
      absl::StrCat("Stoa does not support ", what));
}

}  // namespace stoa::hdfs
