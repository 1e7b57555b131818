#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "apps/program.h"
#include "db/auth/tls.h"
#include "db/rpc/endpoint.h"

// The options that the commands which run a server share.
namespace stoa::console {

struct ListenOptions {
  void AddTo(apps::Command& command);
  // These fail if the server could not, and may not, listen there.
  absl::StatusOr<rpc::Endpoint> Endpoint() const;
  absl::StatusOr<auth::Protection> Protection() const;

  int port = 0;
  std::string bind = "127.0.0.1";
  auth::ServerSecurity security;
};

struct MemoryOption {
  void AddTo(apps::Command& command);
  // 0 if it was not given.
  absl::StatusOr<int64_t> Bytes() const;

  std::optional<apps::ByteSize> size;
};

}  // namespace stoa::console
