#pragma once

#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "apps/service.h"
#include "fsstore/dav/routes.h"
#include "fsstore/store/file_store.h"
#include "stoa/database.h"

namespace stoa::fsstore {

struct ServerOptions {
  apps::ListenOptions listen;
  StoreOptions store = {.max_large_uploads = 16};
  DavOptions dav;
  absl::Duration upkeep_every = absl::Hours(1);
};

// A store with its network fronts, all of which need a login: the web page at
// "/", WebDAV at "/dav/", and the gRPC API. Any number may share a database.
class Server {
 public:
  // It serves once service() is started or run.
  static absl::StatusOr<std::unique_ptr<Server>> Create(
      const Database& database, const ServerOptions& options);
  ~Server();

  apps::Service& service() { return *service_; }
  const FileStore& store() const { return store_; }

  // Runs the store's upkeep in the background: now, and then at intervals.
  void StartUpkeep();

 private:
  Server(FileStore store, std::unique_ptr<apps::Service> service,
         const ServerOptions& options);
  void KeepUp();

  const FileStore store_;
  const absl::Duration upkeep_every_;
  std::shared_ptr<void> grpc_api_;
  const std::unique_ptr<apps::Service> service_;
  absl::Notification stopping_;
  std::thread upkeep_;
};

}  // namespace stoa::fsstore
