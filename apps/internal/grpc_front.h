#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/auth/tls.h"
#include "db/rpc/endpoint.h"

namespace grpc {
class Server;
class ServerContext;
class Service;
}  // namespace grpc

namespace stoa::apps {

// A gRPC server with health, reflection and metrics by method.
class GrpcFront {
 public:
  static absl::StatusOr<std::unique_ptr<GrpcFront>> Start(
      const rpc::Endpoint& endpoint, const auth::TlsText& tls,
      const std::vector<grpc::Service*>& services);
  GrpcFront(std::unique_ptr<grpc::Server> server, rpc::Endpoint endpoint);
  ~GrpcFront();

  // A call gets no answer unless its method has checked the caller and said so.
  static void NoteChecked(const grpc::ServerContext& context);

  const rpc::Endpoint& endpoint() const { return endpoint_; }
  void SetServing(bool serving);
  // Cancels the calls that last beyond the deadline, and waits for them.
  void Stop(absl::Time deadline);

 private:
  const std::unique_ptr<grpc::Server> server_;
  const rpc::Endpoint endpoint_;
};

}  // namespace stoa::apps
