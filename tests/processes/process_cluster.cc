#include "tests/processes/process_cluster.h"

#include <algorithm>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

constexpr char kMaster[] = "master";
constexpr char kRegionServer[] = "regionserver";

std::string NewZnode() {
  static int count = 0;
  return absl::StrCat("/cluster", ++count);
}

// Ends the test with the last failure if there is no success.
void AwaitOk(absl::FunctionRef<absl::Status()> attempt) {
  absl::Status status;
  const bool succeeded = Eventually([&] {
    status = attempt();
    if (!status.ok()) absl::SleepFor(absl::Milliseconds(50));
    return status.ok();
  });
  if (!succeeded) throw std::runtime_error(status.ToString());
}

}  // namespace

ProcessCluster::ProcessCluster(ProcessClusterOptions options)
    : options_(std::move(options)), zookeeper_(options_.quorum + NewZnode()) {
  try {
    for (int i = 0; i < options_.masters; ++i) Launch({kMaster});
    for (int i = 0; i < options_.region_servers; ++i) Launch({kRegionServer});
    for (StoaProcess& process : processes_) process.AwaitReady();
    if (options_.masters > 0 && options_.region_servers > 0) AwaitWhole();
  } catch (...) {
    PrintLogs();
    throw;
  }
}

ProcessCluster::~ProcessCluster() {
  if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0) {
    PrintLogs();
  }
}

const Database& ProcessCluster::database() {
  if (!database_) database_ = Must(Open(address(), options_.open));
  return *database_;
}

void ProcessCluster::LogIn(Login login) {
  options_.open.login = std::move(login);
  database_.reset();
}

StoaProcess& ProcessCluster::AddMaster(std::vector<std::string> options) {
  options.insert(options.begin(), kMaster);
  Launch(std::move(options)).AwaitReady();
  return processes_.back();
}

StoaProcess& ProcessCluster::AddRegionServer(std::vector<std::string> options) {
  options.insert(options.begin(), kRegionServer);
  Launch(std::move(options)).AwaitReady();
  return processes_.back();
}

std::vector<StoaProcess*> ProcessCluster::masters() { return Select(kMaster); }

std::vector<StoaProcess*> ProcessCluster::region_servers() {
  return Select(kRegionServer);
}

StoaProcess& ProcessCluster::ActiveMaster() {
  absl::StatusOr<ClusterStatus> cluster;
  AwaitOk([&] { return (cluster = admin().DescribeCluster()).status(); });
  return At(cluster->master);
}

StoaProcess& ProcessCluster::MetaServer() {
  std::string address;
  AwaitOk([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const ClusterStatus cluster,
                          admin().DescribeCluster());
    const auto server =
        std::ranges::find(cluster.servers, true, &ServerStatus::has_meta);
    if (server == cluster.servers.end()) {
      return absl::UnavailableError("no server has meta");
    }
    address = server->address;
    return absl::OkStatus();
  });
  return At(address);
}

StoaProcess& ProcessCluster::OwnerOf(absl::string_view table,
                                     absl::string_view row) {
  std::string address;
  AwaitOk([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const TableStatus status,
                          admin().DescribeTable(table));
    for (const RegionStatus& region : status.regions) {
      if (region.range.Contains(row)) address = region.server;
    }
    return address.empty() ? absl::UnavailableError("the row is offline")
                           : absl::OkStatus();
  });
  return At(address);
}

StoaProcess& ProcessCluster::At(absl::string_view host_and_port) {
  for (StoaProcess& process : processes_) {
    if (process.host_and_port() == host_and_port) return process;
  }
  throw std::runtime_error(absl::StrCat("no process is at ", host_and_port));
}

void ProcessCluster::AwaitWhole() {
  AwaitOk([this] { return CheckWhole(); });
}

StoaProcess& ProcessCluster::Launch(std::vector<std::string> arguments) {
  arguments.insert(
      arguments.end(),
      {"--zookeeper", zookeeper_, "--root", options_.root, "--session-timeout",
       absl::StrCat(absl::ToDoubleSeconds(options_.session_timeout))});
  if (!options_.hadoop_conf_folder.empty()) {
    arguments.insert(arguments.end(),
                     {"--hadoop-conf", options_.hadoop_conf_folder});
  }
  arguments.insert(arguments.end(), options_.options.begin(),
                   options_.options.end());
  processes_.emplace_back(std::move(arguments)).Launch();
  return processes_.back();
}

std::vector<StoaProcess*> ProcessCluster::Select(absl::string_view command) {
  std::vector<StoaProcess*> selected;
  for (StoaProcess& process : processes_) {
    if (process.command() == command) selected.push_back(&process);
  }
  return selected;
}

absl::Status ProcessCluster::CheckWhole() {
  STOA_ASSIGN_OR_RETURN(const ClusterStatus cluster, admin().DescribeCluster());
  const auto running =
      std::ranges::count_if(region_servers(), &StoaProcess::running);
  if (std::ssize(cluster.servers) != running) {
    return absl::UnavailableError(
        absl::StrCat(running, " region servers run, and the master counts ",
                     cluster.servers.size()));
  }
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> problems,
                        admin().Check());
  return problems.empty()
             ? absl::OkStatus()
             : absl::UnavailableError(absl::StrJoin(problems, "; "));
}

void ProcessCluster::PrintLogs() const {
  for (const StoaProcess& process : processes_) {
    std::cerr << "--- " << process.command() << " at "
              << process.host_and_port()
              << (process.running() ? "" : ", not running") << '\n'
              << process.Log();
  }
}

}  // namespace stoa::test
