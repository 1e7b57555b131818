#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/fs/hdfs/config.h"
#include "db/fs/hdfs/socket.h"
#include "hdfs_wire.pb.h"

namespace stoa::hdfs {

// A DataNode that keeps us waiting but passes its probes is taken to be busy
// with its disk, for this long.
inline constexpr absl::Duration kBusyDiskPatience = absl::Minutes(1);

// IP:PORT, as HDFS itself calls a DataNode.
std::string NameOf(const wire::DataNode& node);

// How to reach a cluster's DataNodes, and which of them to avoid. Thread-safe.
class DataNodes {
 public:
  explicit DataNodes(const Config& config);

  bool IsLocal(const wire::DataNode& node) const;
  // Indexes into the block's nodes: local ones first, avoided ones last, and
  // otherwise as the NameNode has ranked them.
  std::vector<int> BestFirst(const wire::LocatedBlock& block) const;

  absl::StatusOr<std::unique_ptr<Socket>> Connect(
      const wire::DataNode& node) const;
  // Connections that have finished a read. TakeIdle may return null.
  std::unique_ptr<Socket> TakeIdle(const wire::DataNode& node);
  void PutIdle(std::unique_ptr<Socket> socket);

  // Checks within seconds that its process runs, without using its disks.
  absl::Status Probe(const wire::DataNode& node) const;

  // For some seconds, and then until it passes a probe.
  void Avoid(const wire::DataNode& node, const absl::Status& reason)
      ABSL_LOCKS_EXCLUDED(mu_);
  std::vector<wire::DataNode> Avoided() const ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Failed {
    wire::DataNode node;
    absl::Duration since;
  };

  Address AddressOf(const wire::DataNode& node) const;
  void ForgiveRecovered() ABSL_LOCKS_EXCLUDED(mu_);

  const bool use_host_names_;
  const absl::flat_hash_set<std::string> local_ips_;
  SocketPool idle_;
  mutable Mutex mu_;
  absl::flat_hash_map<std::string, Failed> avoided_ ABSL_GUARDED_BY(mu_);
  PeriodicTask upkeep_;
};

}  // namespace stoa::hdfs
