#include "fsstore/serve/server.h"

#include <utility>

#include "absl/memory/memory.h"
#include "fsstore/rpc/service.h"
#include "fsstore/web/routes.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::fsstore {

absl::StatusOr<std::unique_ptr<Server>> Server::Create(
    const Database& database, const ServerOptions& options) {
  STOA_ASSIGN_OR_RETURN(
      auto service,
      apps::Service::Create(database, {.name = "fsstore",
                                       .listen = options.listen,
                                       .always_requires_login = true}));
  STOA_ASSIGN_OR_RETURN(FileStore store,
                        FileStore::Open(database, options.store));
  return absl::WrapUnique(
      new Server(std::move(store), std::move(service), options));
}

Server::Server(FileStore store, std::unique_ptr<apps::Service> service,
               const ServerOptions& options)
    : store_(std::move(store)),
      upkeep_every_(options.upkeep_every),
      grpc_api_(AddGrpcApi(*service, store_)),
      service_(std::move(service)) {
  AddWebRoutes(service_->routes(), store_);
  AddDavRoutes(service_->routes(), store_, options.dav);
  service_->AddReadinessCheck(
      [this] { return store_.AsAdministrator().Stat(Path()).status(); });
}

Server::~Server() {
  stopping_.Notify();
  if (upkeep_.joinable()) upkeep_.join();
}

void Server::StartUpkeep() {
  upkeep_ = std::thread([this] { KeepUp(); });
}

void Server::KeepUp() {
  const auto should_stop = [this] { return stopping_.HasBeenNotified(); };
  do {
    const absl::Status status =
        store_.Upkeep({.should_stop = should_stop}).status();
    if (!status.ok() && !should_stop()) {
      Log(LogLevel::kWarning, "upkeep failed, and is tried again in %s: %s",
          absl::FormatDuration(upkeep_every_), status.message());
    }
  } while (!stopping_.WaitForNotificationWithTimeout(upkeep_every_));
}

}  // namespace stoa::fsstore
