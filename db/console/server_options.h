#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "apps/program.h"
#include "apps/service.h"
#include "db/auth/tls.h"
#include "db/rpc/endpoint.h"

// What the commands that run a server share.
namespace stoa::console {

// What a server's HTTP port tells of. The functions may be null, and are
// called on any thread.
struct Observed {
  Database database;
  std::function<absl::Status()> check_ready;
  std::function<absl::StatusOr<bool>()> logins_are_on;
};

struct PortOptions {
  void AddTo(apps::Command& command);
  // These fail if the server could not, and may not, listen there.
  absl::StatusOr<rpc::Endpoint> Endpoint() const;
  absl::StatusOr<auth::Protection> Protection() const;

  // Serves health and metrics if there is an HTTP port, for as long as the
  // result lives. Then prints the `ready` line.
  absl::StatusOr<std::unique_ptr<apps::Service>> Announce(
      const rpc::Endpoint& grpc, Observed server) const;

  int port = 0;
  apps::ListenOptions listen;  // With no gRPC port: the node has its own.
};

struct MemoryOption {
  void AddTo(apps::Command& command);
  // 0 if it was not given.
  absl::StatusOr<int64_t> Bytes() const;

  std::optional<apps::ByteSize> size;
};

}  // namespace stoa::console
