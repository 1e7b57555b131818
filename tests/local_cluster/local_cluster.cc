#include "tests/local_cluster/local_cluster.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "db/base/check.h"
#include "db/client/connect.h"
#include "db/client/meta_link.h"
#include "db/master/master.h"
#include "stoa/status.h"
#include "tests/local_cluster/links.h"
#include "tests/local_cluster/mortal_file_system.h"
#include "tests/support/eventually.h"

namespace stoa::test {

using State = Life::State;

struct LocalCluster::Process {
  Process(LocalCluster& cluster, const std::string& address)
      : life(address, cluster.tripwire_),
        fs(MortalFileSystem(cluster.disk_.Mount(), life)),
        links(cluster.LinksOf(life)) {}

  absl::Status Stop() {
    if (server != nullptr) return server->Stop();
    std::call_once(master_stopped, [this] {
      meta_link.StopRetrying();
      master->Stop();
    });
    return absl::OkStatus();
  }

  Life life;
  const std::unique_ptr<FileSystem> fs;
  const std::shared_ptr<ClusterTransport> links;
  MetaLink meta_link{[this]() -> DataService& { return links->MetaServer(); }};
  std::once_flag master_stopped;
  // It has one of the two.
  std::unique_ptr<Master> master;
  std::unique_ptr<RegionServer> server;
};

LocalCluster::LocalCluster(LocalClusterOptions options)
    : options_(std::move(options)), db_(Connect(client_links_)) {
  for (int i = 1; i <= options_.servers; ++i) Start(absl::StrCat("server", i));
  for (int i = 1; i <= options_.masters; ++i) Start(absl::StrCat("master", i));
  STOA_CHECK(AwaitHealth().ok());
}

LocalCluster::~LocalCluster() {
  tripwire_.Disarm();
  db_.reset();
  CutPower();
  network_.Intercept(nullptr);
  network_.Release(Fate::kLose);
  undertakers_.Shutdown();
  network_.Shutdown();
}

void LocalCluster::Start(const std::string& address) {
  Start(address, options_.database_id);
}

void LocalCluster::Start(const std::string& address,
                         const std::string& database_id) {
  // The master may take a new log folder for a leftover.
  STOA_CHECK(Eventually([&] { return TryToStart(address, database_id).ok(); }));
}

absl::Status LocalCluster::TryToStart(const std::string& address,
                                      const std::string& database_id) {
  Kill(address);
  auto made = std::make_unique<Process>(*this, address);
  Process& process = *made;
  if (absl::StartsWith(address, "master")) {
    StartMaster(process, database_id);
  } else {
    STOA_RETURN_IF_ERROR(StartServer(process, database_id));
  }
  {
    const MutexLock lock(mu_);
    runs_.push_back(std::move(made));
  }
  if (process.master != nullptr) return process.master->Start(address);
  network_.Listen(process.life, *process.server);
  STOA_RETURN_IF_ERROR(process.server->Join(address));
  // It may have been killed before it had a session to end.
  if (process.life.state() == State::kDead) Expire(address);
  return absl::OkStatus();
}

void LocalCluster::StartMaster(Process& process,
                               const std::string& database_id) {
  process.master = std::make_unique<Master>(
      Cluster{.fs = *process.fs,
              .coordinator = coordinator_,
              .meta_server = process.meta_link,
              .host = [&process](const ServerId& server) -> RegionHost& {
                return process.links->Host(server.address);
              },
              .tuning = options_.tuning,
              .database_id = database_id});
}

absl::Status LocalCluster::StartServer(Process& process,
                                       const std::string& database_id) {
  uint64_t run = 0;
  {
    const MutexLock lock(mu_);
    run = ++starts_;
  }
  STOA_ASSIGN_OR_RETURN(
      process.server,
      RegionServer::Start({.fs = *process.fs,
                           .clock = SystemClock(),
                           .coordinator = coordinator_,
                           .peers = process.links.get(),
                           .tuning = options_.tuning,
                           .memory_bytes = options_.memory_bytes,
                           .database_id = database_id,
                           .random = run << 32}));
  return absl::OkStatus();
}

absl::Status LocalCluster::Stop(const std::string& address) {
  Process& process = *LastRun(address);
  if (process.server != nullptr) process.server->Drain();
  absl::Status status = process.Stop();
  Kill(address);
  return status;
}

void LocalCluster::Kill(const std::string& address) {
  KillUnnoticed(address);
  coordinator_.Expire(address);
}

void LocalCluster::KillUnnoticed(const std::string& address) {
  Process* const process = LastRun(address);
  if (process == nullptr || process->life.state() == State::kDead) return;
  process->life.set_state(State::kDead);
  network_.HangUp(address);
  undertakers_.Run([process] { process->Stop().IgnoreError(); });
}

void LocalCluster::Pause(const std::string& address) {
  LastRun(address)->life.set_state(State::kPaused);
}

void LocalCluster::Resume(const std::string& address) {
  LastRun(address)->life.set_state(State::kRunning);
}

void LocalCluster::Expire(const std::string& address) {
  coordinator_.Expire(address);
  network_.HangUp(address);
}

void LocalCluster::CutPower() {
  disk_.CutPower();
  const std::vector<Process*> runs = LastRuns();
  for (const Process* process : runs) KillUnnoticed(process->life.address());
  for (const Process* process : runs) Expire(process->life.address());
}

void LocalCluster::StartTheDead() {
  // Servers first, so that a master finds them all.
  std::vector<Process*> runs = LastRuns();
  std::ranges::reverse(runs);
  for (const Process* process : runs) {
    if (process->life.state() == State::kDead) Start(process->life.address());
  }
}

absl::Status LocalCluster::AwaitHealth() {
  absl::StatusOr<std::vector<std::string>> problems;
  const bool healthy = Eventually([&] {
    for (const Process* process : LastRuns()) {
      if (process->server != nullptr &&
          process->life.state() == State::kRunning &&
          !process->server->CheckFitToServe().ok()) {
        Start(process->life.address());
      }
    }
    problems = admin().Check();
    return problems.ok() && problems->empty();
  });
  if (healthy || !problems.ok()) return problems.status();
  return absl::UnavailableError(absl::StrJoin(*problems, "; "));
}

RegionServer& LocalCluster::server(const std::string& address) const {
  return *LastRun(address)->server;
}

Admin& LocalCluster::master(const std::string& address) const {
  return *LastRun(address)->master;
}

std::shared_ptr<ClusterTransport> LocalCluster::LinksOf(const Life& life) {
  return NewLinks(life, network_, coordinator_,
                  [this]() -> Admin& { return ActiveMaster(); });
}

LocalCluster::Process* LocalCluster::LastRun(const std::string& address) const {
  for (Process* const process : LastRuns()) {
    if (process->life.address() == address) return process;
  }
  return nullptr;
}

std::vector<LocalCluster::Process*> LocalCluster::LastRuns() const {
  std::map<std::string, Process*> by_address;
  const MutexLock lock(mu_);
  for (const auto& run : runs_) by_address[run->life.address()] = run.get();
  std::vector<Process*> last;
  last.reserve(by_address.size());
  for (const auto& [address, process] : by_address) last.push_back(process);
  return last;
}

Admin& LocalCluster::ActiveMaster() const {
  const std::string address = coordinator_.MasterAddress();
  return master(address.empty() ? "master1" : address);
}

}  // namespace stoa::test
