#include "apps/internal/grpc_front.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/support/server_interceptor.h>

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "db/base/mutex.h"
#include "db/rpc/secure_grpc.h"
#include "stoa/log.h"
#include "stoa/metrics.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

namespace hooks = grpc::experimental;

class CallMeter final : public hooks::Interceptor {
 public:
  explicit CallMeter(const char* method) : method_(method) {}

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            hooks::InterceptionHookPoints::PRE_SEND_STATUS)) {
      Record(
          static_cast<absl::StatusCode>(batch->GetSendStatus().error_code()));
    }
    batch->Proceed();
  }

 private:
  void Record(absl::StatusCode code) const {
    // A client can name any method.
    const bool known = code != absl::StatusCode::kUnimplemented;
    metrics::Labels labels = {{"method", known ? method_ : "none"}};
    metrics::Histogram("stoa_grpc_call_seconds", "The length of gRPC calls",
                       labels)
        .Observe(absl::Now() - start_);
    labels["status"] = absl::StatusCodeToString(code);
    metrics::Counter("stoa_grpc_calls_total", "gRPC calls", labels).Add();
  }

  const std::string method_;
  const absl::Time start_ = absl::Now();
};

class CallMeters final : public hooks::ServerInterceptorFactoryInterface {
 public:
  hooks::Interceptor* CreateServerInterceptor(
      hooks::ServerRpcInfo* call) override {
    return new CallMeter(call->method());
  }
};

// The calls in progress whose callers have not been checked.
class UncheckedCalls {
 public:
  static UncheckedCalls& OfProcess() {
    static auto* const kCalls = new UncheckedCalls;
    return *kCalls;
  }

  void Add(const grpc::ServerContextBase& call) {
    const MutexLock lock(mu_);
    calls_.insert(&call);
  }
  // Returns whether it was one.
  bool Remove(const grpc::ServerContextBase& call) {
    const MutexLock lock(mu_);
    return calls_.erase(&call) > 0;
  }

 private:
  Mutex mu_;
  absl::flat_hash_set<const grpc::ServerContextBase*> calls_
      ABSL_GUARDED_BY(mu_);
};

// gRPC cannot refuse a call before its method runs, but it can drop the answer.
class CheckReminder final : public hooks::Interceptor {
 public:
  explicit CheckReminder(hooks::ServerRpcInfo& call)
      : method_(call.method()), context_(*call.server_context()) {
    UncheckedCalls::OfProcess().Add(context_);
  }
  ~CheckReminder() override { UncheckedCalls::OfProcess().Remove(context_); }

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    using enum hooks::InterceptionHookPoints;
    const bool answers = batch->QueryInterceptionHookPoint(PRE_SEND_MESSAGE) ||
                         (batch->QueryInterceptionHookPoint(PRE_SEND_STATUS) &&
                          batch->GetSendStatus().ok());
    if (answers && UncheckedCalls::OfProcess().Remove(context_)) {
      Log(LogLevel::kError,
          "%s must go through Service::Serve; its answer is dropped", method_);
      context_.TryCancel();
    }
    batch->Proceed();
  }

 private:
  const std::string method_;
  grpc::ServerContextBase& context_;
};

class CheckReminders final : public hooks::ServerInterceptorFactoryInterface {
 public:
  hooks::Interceptor* CreateServerInterceptor(
      hooks::ServerRpcInfo* call) override {
    return absl::StartsWith(call->method(), "/grpc.")
               ? nullptr
               : new CheckReminder(*call);
  }
};

}  // namespace

void GrpcFront::NoteChecked(const grpc::ServerContext& context) {
  UncheckedCalls::OfProcess().Remove(context);
}

absl::StatusOr<std::unique_ptr<GrpcFront>> GrpcFront::Start(
    const rpc::Endpoint& endpoint, const auth::TlsText& tls,
    const std::vector<grpc::Service*>& services) {
  STOA_RETURN_IF_ERROR(endpoint.CheckCanListen());
  grpc::ServerBuilder builder;
  rpc::Interceptors interceptors;
  interceptors.push_back(std::make_unique<CallMeters>());
  interceptors.push_back(std::make_unique<CheckReminders>());
  rpc::ConfigureServer(builder, std::move(interceptors));
  int port = 0;
  builder.AddListeningPort(endpoint.name(), rpc::ServerCredentials(tls), &port);
  for (grpc::Service* service : services) builder.RegisterService(service);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return absl::UnavailableError("cannot serve gRPC on " + endpoint.name());
  }
  return std::make_unique<GrpcFront>(std::move(server),
                                     rpc::Endpoint::Tcp(endpoint.host(), port));
}

GrpcFront::GrpcFront(std::unique_ptr<grpc::Server> server,
                     rpc::Endpoint endpoint)
    : server_(std::move(server)), endpoint_(std::move(endpoint)) {}

GrpcFront::~GrpcFront() = default;

void GrpcFront::SetServing(bool serving) {
  server_->GetHealthCheckService()->SetServingStatus(serving);
}

void GrpcFront::Stop(absl::Time deadline) {
  server_->Shutdown(absl::ToChronoTime(deadline));
}

}  // namespace stoa::apps
