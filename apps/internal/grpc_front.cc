#include "apps/internal/grpc_front.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/support/server_interceptor.h>

#include <string>
#include <utility>

#include "absl/time/clock.h"
#include "db/rpc/secure_grpc.h"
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

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcFront>> GrpcFront::Start(
    const rpc::Endpoint& endpoint, const auth::TlsText& tls,
    const std::vector<grpc::Service*>& services) {
  STOA_RETURN_IF_ERROR(endpoint.CheckCanListen());
  grpc::ServerBuilder builder;
  rpc::ConfigureServer(builder);
  int port = 0;
  builder.AddListeningPort(endpoint.name(), rpc::ServerCredentials(tls), &port);
  for (grpc::Service* service : services) builder.RegisterService(service);
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> meters;
  meters.push_back(std::make_unique<CallMeters>());
  builder.experimental().SetInterceptorCreators(std::move(meters));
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
