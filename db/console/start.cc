#include "db/console/start.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "db/node/address.h"
#include "db/node/folder_owner.h"
#include "stoa/log.h"

namespace stoa::console {
namespace {

struct StartOptions {
  std::string data;
  int port = 7862;
  std::string bind = "127.0.0.1";
  bool insecure = false;
  std::optional<apps::ByteSize> memory;
};

absl::Status Check(const StartOptions& options, const rpc::Endpoint& port) {
  STOA_ASSIGN_OR_RETURN(const auto server, ParseAddress(options.data));
  if (server) {
    return absl::InvalidArgumentError("--data takes a folder, not a server");
  }
  if (options.memory && options.memory->bytes < kLeastMemoryBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--memory must be at least ", kLeastMemoryBytes >> 20, "MB"));
  }
  if (!port.IsLoopback() && !options.insecure) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--bind ", options.bind,
        " is not a loopback address, and whoever reaches it could read and "
        "change everything without a login; add --insecure to allow that"));
  }
  return port.CheckCanListen();
}

absl::Status Start(const StartOptions& options) {
  apps::CatchStopSignals();
  const rpc::Endpoint port = rpc::Endpoint::Tcp(options.bind, options.port);
  STOA_RETURN_IF_ERROR(Check(options, port));

  const OpenOptions open{
      .share = true,
      .memory_bytes = options.memory.value_or(apps::ByteSize()).bytes};
  STOA_ASSIGN_OR_RETURN(FolderAccess access, ReachFolder(options.data, open));
  auto* const lock = std::get_if<FolderLock>(&access);
  if (lock == nullptr) {
    return absl::FailedPreconditionError(
        options.data + " is in use: a running program serves it already");
  }
  STOA_ASSIGN_OR_RETURN(
      const std::unique_ptr<FolderOwner> owner,
      FolderOwner::Start(options.data, std::move(*lock), open, port));
  STOA_RETURN_IF_ERROR(apps::PrintReady({{"grpc", owner->port().name()}}));
  apps::WaitForStop();
  Log(LogLevel::kInfo, "stopping");
  return owner->Stop();
}

}  // namespace

void AddStartCommand(apps::Command& program) {
  apps::Command start =
      program.AddCommand("start", "Serves the database in a folder over gRPC");
  auto& options = start.Own<StartOptions>();
  start.Option("--data", options.data, "The folder; created if it is missing")
      .ValueName("DIR")
      .Required();
  start.Option("--port", options.port, "0 picks a free one")
      .ValueName("N")
      .Range(0, 65535);
  start
      .Option("--memory", options.memory,
              "For MemStores and the block cache (default: a quarter of the "
              "machine's or the cgroup's)")
      .ValueName("SIZE");
  start.Option("--bind", options.bind, "The address to listen on")
      .ValueName("ADDR");
  start.Flag("--insecure", options.insecure,
             "Allows a --bind beyond loopback, with no TLS and no logins");
  start.OnRun([&options] { return Start(options); });
}

}  // namespace stoa::console
