#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "stoa/database.h"
#include "tests/processes/stoa_program.h"

namespace stoa::test {

struct ProcessClusterOptions {
  std::string quorum;  // Clusters can share it: each takes a znode of its own.
  std::string root;
  std::string hadoop_conf_folder;
  int masters = 2;
  int region_servers = 3;
  absl::Duration session_timeout = absl::Seconds(3);
  std::vector<std::string> options;  // For every process.
  OpenOptions open;
};

// Masters and region servers, each a process. If the test has failed by the
// time that this is destroyed, it prints their logs. For one thread at a time.
// A call that fails ends the test.
class ProcessCluster {
 public:
  // Returns once the cluster is whole, if it has a master and a region server.
  explicit ProcessCluster(ProcessClusterOptions options);
  ProcessCluster(const ProcessCluster&) = delete;
  ProcessCluster& operator=(const ProcessCluster&) = delete;
  ~ProcessCluster();

  // As --zookeeper and as --db take it.
  const std::string& zookeeper() const { return zookeeper_; }
  std::string address() const { return "zk://" + zookeeper_; }

  // Connects at the first call.
  const Database& database();
  // For the calls that follow.
  void LogIn(Login login);
  Admin& admin() { return database().admin(); }

  // Each returns once the process is ready.
  StoaProcess& AddMaster(std::vector<std::string> options = {});
  StoaProcess& AddRegionServer(std::vector<std::string> options = {});

  // In the order in which they were added, whether they run or not.
  std::vector<StoaProcess*> masters();
  std::vector<StoaProcess*> region_servers();
  std::deque<StoaProcess>& processes() { return processes_; }

  // These wait for an answer, and do not know advertised addresses.
  StoaProcess& ActiveMaster();
  StoaProcess& MetaServer();
  StoaProcess& OwnerOf(absl::string_view table, absl::string_view row);
  StoaProcess& At(absl::string_view host_and_port);

  // Waits until the master counts as many region servers as are running, and
  // has no problem to report.
  void AwaitWhole();

 private:
  StoaProcess& Launch(std::vector<std::string> arguments);
  std::vector<StoaProcess*> Select(absl::string_view command);
  absl::Status CheckWhole();
  void PrintLogs() const;

  ProcessClusterOptions options_;
  const std::string zookeeper_;
  std::deque<StoaProcess> processes_;
  std::optional<Database> database_;
};

}  // namespace stoa::test
