#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "apps/http/routes.h"
#include "apps/program.h"
#include "apps/who.h"
#include "stoa/database.h"

namespace grpc {
class ServerContext;
class Service;
class Status;
}  // namespace grpc

namespace stoa::apps {

// Where a server listens, and how it is protected there. An address beyond
// loopback needs TLS, and then logins too; or `insecure`.
struct ListenOptions {
  // Adds --bind, --tls-certificate, --tls-key, --tls-ca, --host and --insecure.
  // The command names its own ports.
  void AddTo(Command& command);

  std::string bind = "127.0.0.1";
  // A front with no port is off; 0 picks a free one.
  std::optional<int> http_port;
  std::optional<int> grpc_port;
  TlsFiles tls;
  // Names by which browsers reach it, beside its address and its certificate's.
  std::vector<std::string> hosts;
  bool insecure = false;
};

struct ServiceOptions {
  std::string name;  // For its login page and its cookie.
  ListenOptions listen;
  // Otherwise, on loopback, it needs logins only if the database does.
  bool always_requires_login = false;
  // In place of Database::RequiresLogin, for a server of the database itself,
  // which knows that even while the others are down.
  std::function<absl::StatusOr<bool>()> database_requires_login;
};

// The network fronts of a program, with logins against the database's accounts.
// By itself it serves:
//   GET /healthz, /readyz    to anyone
//   GET /metrics             Prometheus text, to any user
//   GET /login               a page, which returns to / when it is done
//   POST /login, /logout     these set and end a browser's session; the first
//                            takes a form with `user` and `password`
//   GET /whoami              {"user": name}, and 401 if a login is needed
// A route of the program's own takes the place of one of these.
// A page's script must send the header "X-Requested-With" with anything but
// GET.
//
//   STOA_ASSIGN_OR_RETURN(auto service, Service::Create(database, options));
//   service->routes().Add("GET", "/api/orders", Who::LoggedIn(), ListOrders);
//   return service->Run();
class Service {
 public:
  static absl::StatusOr<std::unique_ptr<Service>> Create(
      const Database& database, ServiceOptions options);
  // Stops. Whatever its handlers use must outlive it.
  virtual ~Service() = default;

  // These three are for before Start.
  virtual http::Routes& routes() = 0;
  // Each of its methods must go through Serve.
  virtual void AddGrpc(grpc::Service& service) = 0;
  // An error makes /readyz answer 503, and gRPC's health NOT_SERVING.
  virtual void AddReadinessCheck(std::function<absl::Status()> check) = 0;

  // Runs the body of a gRPC method, if its caller is one of `who`.
  virtual grpc::Status Serve(
      grpc::ServerContext& context, const Who& who,
      absl::FunctionRef<absl::Status(const User&)> body) = 0;

  // Listens, and returns the addresses under "http" and "grpc".
  virtual absl::StatusOr<std::map<std::string, std::string>> Start() = 0;
  // Takes no more requests, gives those in progress a moment, and hangs up.
  virtual void Stop() = 0;

  // Starts, prints the `ready` line, and serves until a stop is requested.
  absl::Status Run();
};

}  // namespace stoa::apps
