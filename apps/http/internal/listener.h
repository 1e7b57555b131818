#pragma once

#include <sys/socket.h>

#include <string>

#include "absl/status/statusor.h"
#include "db/rpc/endpoint.h"

namespace stoa::apps::http {

struct Listener {
  int socket = -1;  // The caller closes it.
  int port = 0;
};

absl::StatusOr<Listener> Listen(const rpc::Endpoint& endpoint);

// Such as "10.0.0.1" or "::1".
std::string IpAddressOf(const sockaddr& address);

}  // namespace stoa::apps::http
