#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "apps/program.h"
#include "db/rpc/endpoint.h"

// The options that the commands which run a server share.
namespace stoa::console {

struct ListenOptions {
  void AddTo(apps::Command& command);
  // Fails if the server may not, or could not, listen there.
  absl::StatusOr<rpc::Endpoint> Endpoint() const;

  int port = 0;
  std::string bind = "127.0.0.1";
  bool insecure = false;
};

struct MemoryOption {
  void AddTo(apps::Command& command);
  // 0 if it was not given.
  absl::StatusOr<int64_t> Bytes() const;

  std::optional<apps::ByteSize> size;
};

}  // namespace stoa::console
