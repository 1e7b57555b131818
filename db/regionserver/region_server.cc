#include "db/regionserver/region_server.h"

#include <array>
#include <mutex>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "db/regionserver/call_runner.h"
#include "db/regionserver/maintenance.h"
#include "db/regionserver/reconciler.h"
#include "db/regionserver/server_state.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr std::array kLogKinds = {LogKind::kData, LogKind::kMeta};

class Server final : public RegionServer {
 public:
  Server(std::unique_ptr<ServerState> state, const std::string& name,
         std::function<void()> on_files_released)
      : state_(std::move(state)),
        maintenance_(*state_, std::move(on_files_released)),
        calls_(*state_, maintenance_),
        catalog_(state_->engine.fs, calls_),
        reconciler_(*state_, catalog_, name) {}
  ~Server() override { Stop().IgnoreError(); }

  std::unique_ptr<Membership> membership;

  DataService& data() override { return calls_; }

  absl::Status Reconcile(absl::string_view table) override {
    absl::Status status = reconciler_.Reconcile(table);
    maintenance_.Wake();
    return status;
  }

  absl::Status Flush(absl::string_view table) override {
    return ForEachRegion(
        table, [](Region& region) { return region.flusher().Flush(); });
  }

  absl::Status Compact(absl::string_view table, Compaction kind) override {
    return ForEachRegion(table, [kind](Region& region) {
      STOA_RETURN_IF_ERROR(region.flusher().Flush());
      STOA_RETURN_IF_ERROR(region.compactor().RunNow(kind));
      return region.ledger().ReleaseFiles().status();
    });
  }

  absl::Status Stop() override {
    std::call_once(stop_once_, [this] {
      maintenance_.StopRounds();
      calls_.Stop();
      stop_status_ = reconciler_.ReleaseAll();
      maintenance_.AwaitJobs();
      for (const LogKind kind : kLogKinds) {
        stop_status_.Update(state_->lane(kind).wal->Close());
      }
      // The master removes the rest, once it has seen that nothing needs it.
      Wal& wal = *state_->data_lane.wal;
      if (stop_status_.ok())
        wal.RemoveFilesBefore(wal.current_file()).IgnoreError();
    });
    return stop_status_;
  }

 private:
  absl::Status ForEachRegion(absl::string_view table,
                             absl::FunctionRef<absl::Status(Region&)> work) {
    absl::Status status;
    for (const std::shared_ptr<HostedRegion>& hosted :
         state_->regions.OfTable(table)) {
      status.Update(hosted->failure());
      status.Update(hosted->Named(
          hosted->serving() ? work(hosted->region())
                            : absl::UnavailableError("it is offline")));
    }
    maintenance_.Wake();
    return status;
  }

  const std::unique_ptr<ServerState> state_;
  Maintenance maintenance_;
  CallRunner calls_;
  const Catalog catalog_;
  Reconciler reconciler_;
  std::once_flag stop_once_;
  absl::Status stop_status_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RegionServer>> RegionServer::Start(
    Options options) {
  const std::string name = absl::StrFormat("%016x", options.random);
  auto state =
      std::make_unique<ServerState>(options.fs, options.clock, options.tuning,
                                    options.memory_bytes, options.random);
  for (const LogKind kind : kLogKinds) {
    const std::string folder = LogFolder(name, kind);
    STOA_RETURN_IF_ERROR(options.fs.CreateFolder(folder));
    STOA_ASSIGN_OR_RETURN(
        state->lane(kind).wal,
        Wal::Create(options.fs, folder,
                    {.file_bytes = options.tuning.wal_file_bytes,
                     .id = options.random + static_cast<uint64_t>(kind)}));
  }
  auto server = std::make_unique<Server>(std::move(state), name,
                                         std::move(options.on_files_released));
  STOA_ASSIGN_OR_RETURN(
      server->membership,
      options.coordinator.Join({name, std::move(options.address)}));
  return server;
}

}  // namespace stoa
