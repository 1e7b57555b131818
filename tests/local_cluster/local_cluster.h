#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/coord/local_coordinator.h"
#include "db/engine/tuning.h"
#include "db/fs/simulated_file_system.h"
#include "db/protocol/transport.h"
#include "stoa/database.h"
#include "tests/local_cluster/life.h"
#include "tests/local_cluster/network.h"

namespace stoa::test {

struct LocalClusterOptions {
  int servers = 3;  // At the addresses "server1", "server2" and so on.
  int masters = 2;  // At "master1" and so on. The first is the active one.
  uint64_t seed = 1;
  Tuning tuning = {.maintenance_period = absl::Milliseconds(20)};
  int64_t memory_bytes = 64 << 20;
  std::string database_id = "ours-";
};

// Masters, region servers and a client in one process, on one simulated disk.
// Processes go by their addresses. Thread-safe. Kill, Pause, Expire and
// CutPower never wait, so they can be the action of a Tripwire:
//
//   cluster.tripwire().Arm("server2", 7, [&] { cluster.Kill("server2"); });
class LocalCluster {
 public:
  // Returns once the cluster is healthy.
  explicit LocalCluster(LocalClusterOptions options = {});
  // No table or stream of the client's may be left.
  ~LocalCluster();

  // The client, whose address is "client".
  const Database& db() const { return *db_; }
  Admin& admin() const { return db_->admin(); }
  ClusterTransport& client_links() const { return *client_links_; }

  // A new run, as a master if the address starts with "master". An earlier run
  // is killed first.
  void Start(const std::string& address);
  void Start(const std::string& address, const std::string& database_id);
  // Like SIGTERM: a region server drains first.
  absl::Status Stop(const std::string& address);
  // Like kill -9, and the session ends at once.
  void Kill(const std::string& address);
  // The same, but it stays registered until Expire.
  void KillUnnoticed(const std::string& address);
  // Like SIGSTOP and SIGCONT: its I/O, calls and replies wait.
  void Pause(const std::string& address);
  void Resume(const std::string& address);
  // Ends its session, and with that the calls to it.
  void Expire(const std::string& address);
  // Kills every process, and drops what was not synced.
  void CutPower();
  // Starts every address whose last run is dead.
  void StartTheDead();

  // Waits until Admin::Check finds nothing, or returns what it keeps finding.
  // Meanwhile servers that are unfit start afresh, as real ones do.
  absl::Status AwaitHealth();

  // The last run at that address, dead or alive.
  RegionServer& server(const std::string& address) const;
  Admin& master(const std::string& address) const;

  LocalCoordinator& coordinator() { return coordinator_; }
  SimulatedDisk& disk() { return disk_; }
  Network& network() { return network_; }
  Tripwire& tripwire() { return tripwire_; }

 private:
  struct Process;

  std::shared_ptr<ClusterTransport> LinksOf(const Life& life);
  absl::Status TryToStart(const std::string& address,
                          const std::string& database_id);
  void StartMaster(Process& process, const std::string& database_id);
  absl::Status StartServer(Process& process, const std::string& database_id);
  // Null if there was none.
  Process* LastRun(const std::string& address) const ABSL_LOCKS_EXCLUDED(mu_);
  std::vector<Process*> LastRuns() const ABSL_LOCKS_EXCLUDED(mu_);
  // With no active master, one that fails every call.
  Admin& ActiveMaster() const;

  const LocalClusterOptions options_;
  SimulatedDisk disk_{options_.seed};
  LocalCoordinator coordinator_;
  Tripwire tripwire_;
  Network network_;

  mutable Mutex mu_;
  // Dead ones stay, since calls may still be running in them.
  std::vector<std::unique_ptr<Process>> runs_ ABSL_GUARDED_BY(mu_);
  uint64_t starts_ ABSL_GUARDED_BY(mu_) = 0;
  ThreadPool undertakers_{"undertaker", 64};  // End the threads of the dead.

  Life client_life_{"client", tripwire_};
  const std::shared_ptr<ClusterTransport> client_links_ = LinksOf(client_life_);
  std::optional<Database> db_;
};

}  // namespace stoa::test
