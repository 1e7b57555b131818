#include "db/regionserver/region_server.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "db/base/parallel.h"
#include "db/client/meta_link.h"
#include "db/regionserver/call_runner.h"
#include "db/regionserver/fitness.h"
#include "db/regionserver/maintenance.h"
#include "db/regionserver/reconciler.h"
#include "db/regionserver/replica/replicas.h"
#include "db/regionserver/server_metrics.h"
#include "db/regionserver/server_state.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kFlushThreads = 4;
constexpr absl::Duration kDrainPatience = absl::Seconds(30);
// How far apart servers that are stopped together may get the signal.
constexpr absl::Duration kStopSpread = absl::Seconds(3);
constexpr absl::Duration kDrainCheckPeriod = absl::Milliseconds(10);

class Server final : public RegionServer {
 public:
  Server(std::unique_ptr<ServerState> state, std::string name,
         const Options& options)
      : name_(std::move(name)),
        coordinator_(options.coordinator),
        peers_(options.peers),
        state_(std::move(state)) {}
  ~Server() override { Stop().IgnoreError(); }

  DataService& data() override { return calls_; }

  absl::Status Join(const std::string& address) override {
    const MutexLock lock(join_mu_);
    STOA_ASSIGN_OR_RETURN(state_->membership,
                          coordinator_.Join({name_, address}));
    return absl::OkStatus();
  }

  absl::Status CheckFitToServe() override { return fitness_.Check(); }
  void Drain() override;
  absl::Status Stop() override;

  absl::Status Reconcile(absl::string_view table) override {
    STOA_RETURN_IF_ERROR(CheckJoined());
    absl::Status status =
        (table == kMetaTable ? meta_reconciler_ : data_reconciler_)
            .Reconcile(table);
    maintenance_.Wake();
    return status;
  }

  absl::Status Release(const std::vector<Tenure>& tenures) override {
    STOA_RETURN_IF_ERROR(data_reconciler_.Release(tenures));
    return meta_reconciler_.Release(tenures);
  }

  absl::StatusOr<ServerReport> Report(absl::string_view table) override {
    ServerReport report{.file_releases = maintenance_.file_releases()};
    for (const std::shared_ptr<HostedRegion>& hosted :
         table.empty() ? AllRegions() : state_->regions.OfTable(table)) {
      report.regions.push_back(hosted->Report());
    }
    if (replicas_ != nullptr) replicas_->Report(table, report.regions);
    return report;
  }

  absl::StatusOr<std::string> MiddleRow(RegionId region) override {
    const std::shared_ptr<HostedRegion> hosted = state_->regions.Find(region);
    if (hosted == nullptr) return absl::AbortedError("the region has moved");
    std::string row;
    STOA_RETURN_IF_ERROR(WhileServing(*hosted, [&](Region& serving) {
      STOA_ASSIGN_OR_RETURN(row, serving.MiddleRow());
      return absl::OkStatus();
    }));
    return row;
  }

  absl::Status Flush(absl::string_view table) override {
    return ForEachRegion(table, kFlushThreads, [](Region& region) {
      return region.flusher().Flush();
    });
  }

  absl::Status Compact(absl::string_view table, Compaction kind) override {
    return ForEachRegion(table, /*threads=*/1, [kind](Region& region) {
      STOA_RETURN_IF_ERROR(region.flusher().Flush());
      STOA_RETURN_IF_ERROR(region.compactor().RunNow(kind));
      return region.ledger().ReleaseFiles().status();
    });
  }

  absl::Status SetDraining(bool draining) override {
    STOA_RETURN_IF_ERROR(CheckJoined());
    state_->membership->SetDraining(draining);
    return absl::OkStatus();
  }

 private:
  // The master can hear of a server before Join has returned.
  absl::Status CheckJoined() ABSL_LOCKS_EXCLUDED(join_mu_) {
    const MutexLock lock(join_mu_);
    return state_->membership != nullptr
               ? absl::OkStatus()
               : absl::UnavailableError("the server is still starting");
  }

  DataService& FindMeta() {
    const std::shared_ptr<HostedRegion> meta =
        state_->regions.Find(kMetaRegion);
    return meta != nullptr ? calls_ : peers_->MetaServer();
  }

  HostedRegions AllRegions() const {
    HostedRegions regions = state_->regions.OfTable("");
    if (auto meta = state_->regions.Find(kMetaRegion)) {
      regions.push_back(std::move(meta));
    }
    return regions;
  }

  bool HasTakers() const {
    return !coordinator_.MasterAddress().empty() &&
           std::ranges::any_of(
               coordinator_.LiveServers(), [this](const LiveServer& other) {
                 return !other.draining && other.id.name != name_;
               });
  }

  static absl::Status WhileServing(
      HostedRegion& hosted, absl::FunctionRef<absl::Status(Region&)> work) {
    STOA_RETURN_IF_ERROR(hosted.failure());
    if (hosted.serving()) {
      const absl::Status status = work(hosted.region());
      if (hosted.serving()) return hosted.Named(status);
    }
    return hosted.Named(absl::AbortedError("it is offline"));
  }

  absl::Status ForEachRegion(absl::string_view table, size_t threads,
                             absl::FunctionRef<absl::Status(Region&)> work) {
    const HostedRegions regions = state_->regions.OfTable(table);
    absl::Status status = InParallel(regions.size(), threads, [&](size_t i) {
      return WhileServing(*regions[i], work);
    });
    maintenance_.Wake();
    return status;
  }

  void AwaitMoves();
  void KeepMetaForOthers();
  absl::Status GiveUpRegions();

  const std::string name_;
  Coordinator& coordinator_;
  Transport* const peers_;
  const std::unique_ptr<ServerState> state_;
  Mutex join_mu_;
  Fitness fitness_{*state_, name_};
  Maintenance maintenance_{*state_};
  const std::unique_ptr<Replicas> replicas_ =
      peers_ != nullptr ? std::make_unique<Replicas>(*state_, *peers_, name_)
                        : nullptr;
  CallRunner calls_{*state_, maintenance_, replicas_.get()};
  MetaLink meta_link_{[this]() -> DataService& { return FindMeta(); }};
  const Catalog catalog_{
      state_->engine.fs,
      peers_ != nullptr ? static_cast<DataService&>(meta_link_) : calls_};
  Reconciler data_reconciler_{*state_, catalog_, name_, LogKind::kData,
                              replicas_.get()};
  Reconciler meta_reconciler_{*state_, catalog_, name_, LogKind::kMeta};
  ServerMetrics metrics_{*state_};
  std::once_flag stop_once_;
  absl::Status stop_status_;
};

void Server::Drain() {
  if (!SetDraining(true).ok()) return;
  AwaitMoves();
  KeepMetaForOthers();
}

void Server::AwaitMoves() {
  size_t fewest = SIZE_MAX;
  absl::Duration deadline;
  while (HasTakers() && !state_->membership->lost()) {
    const size_t left = AllRegions().size();
    if (left == 0) return;
    if (left < fewest) {
      fewest = left;
      deadline = Uptime() + kDrainPatience;
    }
    if (Uptime() >= deadline) return;
    absl::SleepFor(kDrainCheckPeriod);
  }
}

// When a whole cluster stops, the others need meta to close their regions.
void Server::KeepMetaForOthers() {
  const absl::Duration start = Uptime();
  while (state_->regions.Find(kMetaRegion) != nullptr &&
         !state_->membership->lost()) {
    absl::Duration patience;
    for (const LiveServer& other : coordinator_.LiveServers()) {
      if (other.id.name == name_) continue;
      patience =
          std::max(patience, other.draining ? kDrainPatience : kStopSpread);
    }
    if (Uptime() - start >= patience) return;
    absl::SleepFor(kDrainCheckPeriod);
  }
}

absl::Status Server::Stop() {
  std::call_once(stop_once_, [this] {
    meta_link_.StopRetrying();
    maintenance_.StopRounds();
    stop_status_ = GiveUpRegions();
    if (replicas_ != nullptr) replicas_->Stop();
    maintenance_.AwaitJobs();
    for (const LogKind kind : kLogKinds) {
      stop_status_.Update(state_->lane(kind).wal->Close());
    }
    // The master removes the rest, once it has seen that nothing needs it.
    Wal& wal = *state_->data_lane.wal;
    if (stop_status_.ok()) {
      wal.RemoveFilesBefore(wal.current_file()).IgnoreError();
    }
  });
  return stop_status_;
}

absl::Status Server::GiveUpRegions() {
  absl::Status status = fitness_.verdict();
  if (status.ok()) {
    status = data_reconciler_.ReleaseAll();
    status.Update(meta_reconciler_.ReleaseAll());
  } else {
    data_reconciler_.AbandonAll();
    meta_reconciler_.AbandonAll();
  }
  calls_.Stop();
  return status;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RegionServer>> RegionServer::Start(
    const Options& options) {
  std::string name =
      absl::StrFormat("%s%016x", options.database_id, options.random);
  auto state = std::make_unique<ServerState>(
      options.fs, options.clock, options.tuning, options.memory_bytes,
      options.random, options.peers != nullptr);
  for (const LogKind kind : kLogKinds) {
    const std::string folder = LogFolder(name, kind);
    STOA_RETURN_IF_ERROR(options.fs.CreateFolder(folder));
    STOA_ASSIGN_OR_RETURN(
        state->lane(kind).wal,
        Wal::Create(options.fs, folder,
                    {.file_bytes = options.tuning.wal_file_bytes,
                     .id = options.random + static_cast<uint64_t>(kind),
                     .writes_block = options.peers != nullptr}));
  }
  return std::make_unique<Server>(std::move(state), std::move(name), options);
}

}  // namespace stoa
