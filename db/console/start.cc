#include "db/console/start.h"

#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "apps/shutdown.h"
#include "db/console/server_options.h"
#include "db/node/address.h"
#include "db/node/folder_owner.h"
#include "stoa/log.h"

namespace stoa::console {
namespace {

struct StartOptions {
  std::string data;
  PortOptions ports{.port = 7862};
  MemoryOption memory;
};

absl::Status Start(const StartOptions& options) {
  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const Address data, ParseAddress(options.data));
  if (!std::holds_alternative<FolderAddress>(data)) {
    return absl::InvalidArgumentError("--data takes a folder, not a server");
  }
  OpenOptions open{.share = true};
  STOA_ASSIGN_OR_RETURN(open.memory_bytes, options.memory.Bytes());
  STOA_ASSIGN_OR_RETURN(const auth::Protection protection,
                        options.ports.Protection());
  STOA_ASSIGN_OR_RETURN(const rpc::Endpoint port, options.ports.Endpoint());

  STOA_ASSIGN_OR_RETURN(FolderAccess access, ReachFolder(options.data, open));
  auto* const lock = std::get_if<FolderLock>(&access);
  if (lock == nullptr) {
    return absl::FailedPreconditionError(
        options.data + " is in use: a running program serves it already");
  }
  STOA_ASSIGN_OR_RETURN(const std::unique_ptr<FolderOwner> owner,
                        FolderOwner::Start(options.data, std::move(*lock), open,
                                           port, protection));
  STOA_ASSIGN_OR_RETURN(
      const auto http,
      options.ports.Announce(owner->port(), {owner->database()}));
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
  options.ports.AddTo(start);
  options.memory.AddTo(start);
  start.OnRun([&options] { return Start(options); });
}

}  // namespace stoa::console
