#include "db/rpc/health_service.h"

#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/ext/health_check_service_server_builder_option.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/method_handler.h>

namespace stoa::rpc {
namespace {

// Code generated from health.proto would clash with a program's own. These two
// look the same on the wire.
using HealthRequest = google::protobuf::StringValue;
using HealthReply = google::protobuf::Int32Value;
constexpr int kServing = 1;

class HealthService final : public grpc::Service {
 public:
  HealthService() {
    using google::protobuf::MessageLite;
    AddMethod(new grpc::internal::RpcServiceMethod(
        "/grpc.health.v1.Health/Check", grpc::internal::RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<HealthService, HealthRequest,
                                             HealthReply, MessageLite,
                                             MessageLite>(Check, this)));
  }

 private:
  static grpc::Status Check(HealthService* /*unused*/,
                            grpc::ServerContext* /*unused*/,
                            const HealthRequest* service, HealthReply* reply) {
    if (!service->value().empty()) {
      return {grpc::StatusCode::NOT_FOUND,
              "only the whole server has a health; name no service"};
    }
    reply->set_value(kServing);
    return grpc::Status::OK;
  }
};

}  // namespace

std::unique_ptr<grpc::Service> AddHealthService(grpc::ServerBuilder& builder) {
  builder.SetOption(
      std::make_unique<grpc::HealthCheckServiceServerBuilderOption>(nullptr));
  auto service = std::make_unique<HealthService>();
  builder.RegisterService(service.get());
  return service;
}

}  // namespace stoa::rpc
