#include "apps/service.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "apps/http/internal/front.h"
#include "apps/internal/grpc_front.h"
#include "apps/internal/process_metrics.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "db/base/mutex.h"
#include "db/base/periodic_task.h"
#include "db/rpc/secure_grpc.h"
#include "stoa/log.h"
#include "stoa/metrics.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

constexpr absl::Duration kStopGrace = absl::Seconds(3);
constexpr absl::Duration kHealthPeriod = absl::Milliseconds(500);

// Whether a database requires logins, as of at most a second ago. While it
// cannot say, the answer is an error, and nobody gets in without a login.
class LoginRule {
 public:
  explicit LoginRule(std::function<absl::StatusOr<bool>()> ask)
      : ask_(std::move(ask)) {}

  absl::StatusOr<bool> Required() {
    const MutexLock lock(mu_);
    if (std::chrono::steady_clock::now() >= expiry_) {
      required_ = ask_();
      expiry_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    }
    if (required_.ok()) return required_;
    return absl::UnavailableError(absl::StrCat("the database does not answer: ",
                                               required_.status().message()));
  }

 private:
  const std::function<absl::StatusOr<bool>()> ask_;
  Mutex mu_;
  absl::StatusOr<bool> required_ ABSL_GUARDED_BY(mu_);
  std::chrono::steady_clock::time_point expiry_ ABSL_GUARDED_BY(mu_);
};

class Fronts final : public Service {
 public:
  Fronts(const Database& database, ServiceOptions options, auth::TlsText tls)
      : options_(std::move(options)),
        tls_(std::move(tls)),
        login_rule_(options_.database_requires_login),
        gate_(auth::Gate::New(
            database, {.requires_login = [this] { return RequiresLogin(); }})),
        sessions_(options_.name, !tls_.empty(), Accounts(database), *gate_) {
    AddReadinessCheck([this] { return login_rule_.Required().status(); });
  }

  ~Fronts() override { Stop(); }

  http::Routes& routes() override { return routes_; }
  void AddGrpc(grpc::Service& service) override {
    grpc_services_.push_back(&service);
  }
  void AddReadinessCheck(std::function<absl::Status()> check) override {
    checks_.push_back(std::move(check));
  }

  grpc::Status Serve(
      grpc::ServerContext& context, const Who& who,
      absl::FunctionRef<absl::Status(const User&)> body) override {
    GrpcFront::NoteChecked(context);
    return rpc::ToGrpc([&]() -> absl::Status {
      if (!who.needs_login) return body(User());
      STOA_ASSIGN_OR_RETURN(const auth::Proof proof, rpc::ProofOf(context));
      STOA_ASSIGN_OR_RETURN(const User user, gate_->Admit(proof));
      STOA_RETURN_IF_ERROR(user.Check(who.rights, who.scope));
      return body(user);
    }());
  }

  absl::StatusOr<std::map<std::string, std::string>> Start() override {
    if (std::exchange(started_, true)) {
      return absl::FailedPreconditionError("a service starts only once");
    }
    std::map<std::string, std::string> addresses;
    if (const std::optional<int> port = options_.listen.http_port) {
      STOA_RETURN_IF_ERROR(StartHttp(*port));
      addresses["http"] = http_->endpoint().name();
    }
    if (const std::optional<int> port = options_.listen.grpc_port) {
      STOA_RETURN_IF_ERROR(StartGrpc(*port));
      addresses["grpc"] = grpc_->endpoint().name();
    }
    return addresses;
  }

  void Stop() final {
    const absl::Time deadline = absl::Now() + kStopGrace;
    std::jthread stop_http([&] {
      if (http_ != nullptr) http_->Drain(deadline);
      http_.reset();
    });
    if (grpc_ != nullptr) grpc_->Stop(deadline);
    health_.reset();
    grpc_.reset();
  }

 private:
  absl::StatusOr<bool> RequiresLogin() {
    if (options_.always_requires_login) return true;
    return login_rule_.Required();
  }

  // The cause goes to the log, since anyone may ask.
  bool Ready() {
    absl::Status status;
    for (const auto& check : checks_) {
      if (status.ok()) status = check();
    }
    if (was_ready_.exchange(status.ok()) && !status.ok()) {
      Log(LogLevel::kWarning, "not ready: %s", status.message());
    }
    return status.ok();
  }

  void AddOwnRoutes() {
    http::Routes own = sessions_.MakeRoutes();
    own.Add("GET", "/healthz", Who::Anyone(),
            [](const http::Request&) { return http::Response::Text("ok\n"); });
    own.Add("GET", "/readyz", Who::Anyone(), [this](const http::Request&) {
      return Ready() ? http::Response::Text("ready\n")
                     : http::Response::Text("not ready; see the log\n", 503);
    });
    own.Add("GET", "/metrics", Who::LoggedIn(), [](const http::Request&) {
      return http::Response{
          .headers = {{"Content-Type",
                       "text/plain; version=0.0.4; charset=utf-8"}},
          .body = metrics::Render()};
    });
    for (const http::Route& route : own.all()) {
      if (std::ranges::none_of(routes_.all(), [&](const http::Route& other) {
            return other.method == route.method &&
                   other.pattern == route.pattern;
          })) {
        routes_.Add(route.method, route.pattern, route.who,
                    std::get<http::Handler>(route.handler));
      }
    }
  }

  absl::Status StartHttp(int port) {
    const ListenOptions& listen = options_.listen;
    ShowProcessMetrics();
    AddOwnRoutes();
    http::KnownHosts hosts{listen.hosts, tls_.certificate};
    hosts.names.push_back(listen.bind);
    STOA_ASSIGN_OR_RETURN(http::Router router, http::Router::Of(routes_));
    const http::Front front{std::move(hosts), std::move(router), sessions_};
    STOA_ASSIGN_OR_RETURN(
        http_, http::Server::Start(
                   {.endpoint = rpc::Endpoint::Tcp(listen.bind, port),
                    .tls = tls_,
                    .open = std::bind_front(&http::Front::Open, front)}));
    return absl::OkStatus();
  }

  absl::Status StartGrpc(int port) {
    STOA_ASSIGN_OR_RETURN(
        grpc_, GrpcFront::Start(rpc::Endpoint::Tcp(options_.listen.bind, port),
                                tls_, grpc_services_));
    const auto report = [this] { grpc_->SetServing(Ready()); };
    report();
    health_.emplace("stoa-health", kHealthPeriod, report);
    return absl::OkStatus();
  }

  const ServiceOptions options_;
  const auth::TlsText tls_;
  LoginRule login_rule_;
  const std::unique_ptr<auth::Gate> gate_;
  const http::Sessions sessions_;

  http::Routes routes_;
  std::vector<grpc::Service*> grpc_services_;
  std::vector<std::function<absl::Status()>> checks_;
  std::atomic<bool> was_ready_ = true;

  bool started_ = false;
  std::unique_ptr<http::Server> http_;
  std::unique_ptr<GrpcFront> grpc_;
  std::optional<PeriodicTask> health_;
};

}  // namespace

void ListenOptions::AddTo(Command& command) {
  command.Option("--bind", bind, "The address to listen on").ValueName("ADDR");
  command
      .Option("--tls-certificate", tls.certificate,
              "Use TLS, with this certificate and its chain")
      .ValueName("FILE");
  command.Option("--tls-key", tls.key, "That certificate's key")
      .ValueName("FILE");
  command
      .Option("--tls-ca", tls.ca,
              "Take certificates from this authority as logins")
      .ValueName("FILE");
  command
      .Option("--host", hosts,
              "A name by which browsers reach it, if not in its certificate")
      .ValueName("NAME");
  command.Flag("--insecure", insecure,
               "Allows a --bind beyond loopback, with no TLS and no logins");
}

absl::StatusOr<std::unique_ptr<Service>> Service::Create(
    const Database& database, ServiceOptions options) {
  const ListenOptions& listen = options.listen;
  STOA_ASSIGN_OR_RETURN(
      auth::Protection protection,
      auth::Protect(listen.bind,
                    rpc::Endpoint::Tcp(listen.bind, 0).IsLoopback(),
                    {listen.tls, listen.insecure}));
  if (!options.database_requires_login) {
    options.database_requires_login = [database] {
      return database.RequiresLogin();
    };
  }
  options.always_requires_login |= protection.always_requires_login;
  return std::make_unique<Fronts>(database, std::move(options),
                                  std::move(protection.tls));
}

absl::Status Service::Run() {
  CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const auto addresses, Start());
  absl::Status status = PrintReady({addresses.begin(), addresses.end()});
  if (status.ok()) WaitForStop();
  Log(LogLevel::kInfo, "stopping");
  Stop();
  return status;
}

}  // namespace stoa::apps
