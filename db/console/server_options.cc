#include "db/console/server_options.h"

#include "absl/strings/str_cat.h"
#include "db/node/resources.h"
#include "stoa/status.h"

namespace stoa::console {

void ListenOptions::AddTo(apps::Command& command) {
  command.Option("--port", port, "0 picks a free one")
      .ValueName("N")
      .Range(0, 65535);
  command.Option("--bind", bind, "The address to listen on").ValueName("ADDR");
  command.Option("--tls-certificate", security.tls.certificate, "PEM")
      .ValueName("FILE");
  command.Option("--tls-key", security.tls.key, "PEM").ValueName("FILE");
  command.Option("--tls-ca", security.tls.ca, "PEM").ValueName("FILE");
  command.Flag("--insecure", security.insecure,
               "Allows a --bind beyond loopback, with no TLS and no logins");
}

absl::StatusOr<rpc::Endpoint> ListenOptions::Endpoint() const {
  rpc::Endpoint endpoint = rpc::Endpoint::Tcp(bind, port);
  STOA_RETURN_IF_ERROR(endpoint.CheckCanListen());
  return endpoint;
}

absl::StatusOr<auth::Protection> ListenOptions::Protection() const {
  return auth::Protect(bind, rpc::Endpoint::Tcp(bind, port).IsLoopback(),
                       security);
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
