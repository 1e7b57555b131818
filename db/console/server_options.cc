#include "db/console/server_options.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "db/node/resources.h"
#include "stoa/status.h"

namespace stoa::console {

void PortOptions::AddTo(apps::Command& command) {
  command.Option("--port", port, "For gRPC; 0 picks a free one")
      .ValueName("N")
      .Range(0, 65535);
  command
      .Option("--http-port", listen.http_port,
              "For /healthz, /readyz and /metrics (default: none)")
      .ValueName("N")
      .Range(0, 65535);
  listen.AddTo(command);
}

absl::StatusOr<rpc::Endpoint> PortOptions::Endpoint() const {
  if (port != 0 && listen.http_port == port) {
    return absl::InvalidArgumentError("--port and --http-port must differ");
  }
  if (listen.http_port) {
    STOA_RETURN_IF_ERROR(
        rpc::Endpoint::Tcp(listen.bind, *listen.http_port).CheckCanListen());
  }
  rpc::Endpoint endpoint = rpc::Endpoint::Tcp(listen.bind, port);
  STOA_RETURN_IF_ERROR(endpoint.CheckCanListen());
  return endpoint;
}

absl::StatusOr<auth::Protection> PortOptions::Protection() const {
  return auth::Protect(listen.bind,
                       rpc::Endpoint::Tcp(listen.bind, port).IsLoopback(),
                       {listen.tls, listen.insecure});
}

absl::StatusOr<std::unique_ptr<apps::Service>> PortOptions::Announce(
    const rpc::Endpoint& grpc, Observed server) const {
  std::map<std::string, std::string> addresses;
  std::unique_ptr<apps::Service> http;
  if (listen.http_port) {
    STOA_ASSIGN_OR_RETURN(
        http, apps::Service::Create(server.database,
                                    {.name = "stoa",
                                     .listen = listen,
                                     .database_requires_login =
                                         std::move(server.logins_are_on)}));
    http->AddReadinessCheck([check = std::move(server.check_ready)] {
      if (apps::StopRequested())
        return absl::UnavailableError("it is stopping");
      return check ? check() : absl::OkStatus();
    });
    STOA_ASSIGN_OR_RETURN(addresses, http->Start());
  }
  addresses["grpc"] = grpc.name();
  STOA_RETURN_IF_ERROR(apps::PrintReady({addresses.begin(), addresses.end()}));
  return http;
}

void MemoryOption::AddTo(apps::Command& command) {
  command
      .Option("--memory", size,
              "For MemStores and the block cache (default: a quarter of the "
              "machine's or the cgroup's)")
      .ValueName("SIZE");
}

absl::StatusOr<int64_t> MemoryOption::Bytes() const {
  if (size && size->bytes < kLeastMemoryBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--memory must be at least ", kLeastMemoryBytes >> 20, "MB"));
  }
  return size.value_or(apps::ByteSize()).bytes;
}

}  // namespace stoa::console
