#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "apps/http/message.h"
#include "db/auth/tls.h"
#include "db/rpc/endpoint.h"

namespace stoa::apps::http {

// The other end of a connection.
struct Caller {
  std::string address;
  std::string certified_name;  // Empty with no certificate that holds.
};

// One request, whose headers have arrived. The first response that a call
// returns is sent, and no call follows it.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual std::optional<Response> Begin() = 0;
  virtual std::optional<Response> Write(absl::string_view piece) = 0;
  virtual Response Finish() = 0;
};

struct ServerOptions {
  rpc::Endpoint endpoint;
  auth::TlsText tls;
  // The request's parameters still have their % escapes.
  std::function<std::unique_ptr<Exchange>(Request, const Caller&)> open;
  // Each has a thread. Further ones wait or are closed. Beyond loopback, one
  // address can have half of them.
  int connections = 512;
  // Of the client's silence. The time that an Exchange takes does not count.
  absl::Duration idle_timeout = absl::Minutes(1);
};

// HTTP/1.1 and TLS, with no notion of routes or users.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);
  // Hangs up on every client, and waits for the calls that are running.
  virtual ~Server() = default;

  virtual const rpc::Endpoint& endpoint() const = 0;
  // Takes no more requests, and waits a while for those in progress.
  virtual void Drain(absl::Time deadline) = 0;
};

}  // namespace stoa::apps::http
