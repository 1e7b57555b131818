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
  command.Flag("--insecure", insecure,
               "Allows a --bind beyond loopback, with no TLS and no logins");
}

absl::StatusOr<rpc::Endpoint> ListenOptions::Endpoint() const {
  rpc::Endpoint endpoint = rpc::Endpoint::Tcp(bind, port);
  if (!endpoint.IsLoopback() && !insecure) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--bind ", bind,
        " is not a loopback address, and whoever reaches it could read and "
        "change everything without a login; add --insecure to allow that"));
  }
  STOA_RETURN_IF_ERROR(endpoint.CheckCanListen());
  return endpoint;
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
