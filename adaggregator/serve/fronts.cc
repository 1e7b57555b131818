#include "adaggregator/serve/fronts.h"

#include <utility>

#include "adaggregator/serve/grpc_api.h"
#include "adaggregator/serve/http_api.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "stoa/status.h"

namespace stoa::ads {

// The files of adaggregator/web, and Chart.js.
absl::Span<const apps::http::Asset> DashboardAssets();

namespace {

constexpr int kDefaultHttpPort = 7870;

bool HasPort(const apps::ListenOptions& listen) {
  return listen.http_port || listen.grpc_port;
}

struct ServeCommand {
  DataSetOptions data;
  apps::ListenOptions listen;
};

absl::Status Run(ServeCommand command) {
  if (!HasPort(command.listen)) command.listen.http_port = kDefaultHttpPort;
  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(
      const Database database,
      apps::OpenDatabase(command.data.db, apps::Access::kLongRunningRead));
  STOA_ASSIGN_OR_RETURN(const auto fronts,
                        Fronts::Start(database, command.data, command.listen));
  STOA_RETURN_IF_ERROR(fronts->PrintReady());
  apps::WaitForStop();
  return absl::OkStatus();
}

}  // namespace

void AddFrontOptions(apps::Command& command, apps::ListenOptions& listen) {
  command
      .Option("--http-port", listen.http_port,
              "Serve the dashboard and reports here; 0 picks a free port")
      .Range(0, 65535);
  command
      .Option("--grpc-port", listen.grpc_port, "Serve reports over gRPC here")
      .Range(0, 65535);
  listen.AddTo(command);
}

absl::StatusOr<std::unique_ptr<Fronts>> Fronts::Create(
    const Database& database, const DataSetOptions& data,
    const apps::ListenOptions& listen) {
  auto fronts = std::make_unique<Fronts>(ServedDataSet(database, data));
  STOA_ASSIGN_OR_RETURN(fronts->service_,
                        apps::Service::Create(database, {.name = "adaggregator",
                                                         .listen = listen}));
  apps::Service& service = *fronts->service_;
  service.routes().AddAssets(DashboardAssets());
  AddApiRoutes(fronts->data_, service.routes());
  fronts->reports_ = NewReportsService(fronts->data_, service);
  service.AddGrpc(*fronts->reports_);
  service.AddReadinessCheck([&served = fronts->data_] {
    const absl::Status opened = served.OpenFor(User::Unrestricted()).status();
    return absl::IsNotFound(opened) ? absl::OkStatus() : opened;
  });
  return fronts;
}

absl::StatusOr<std::unique_ptr<Fronts>> Fronts::Start(
    const Database& database, const DataSetOptions& data,
    const apps::ListenOptions& listen) {
  if (!HasPort(listen)) return nullptr;
  STOA_ASSIGN_OR_RETURN(auto fronts, Create(database, data, listen));
  STOA_ASSIGN_OR_RETURN(fronts->addresses_, fronts->service().Start());
  return fronts;
}

absl::Status Fronts::PrintReady() const {
  return apps::PrintReady({addresses_.begin(), addresses_.end()});
}

void AddServeCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "serve", "Serves the dashboard and reports, by default on port 7870");
  auto& options = command.Own<ServeCommand>();
  options.data.AddTo(command);
  AddFrontOptions(command, options.listen);
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::ads
