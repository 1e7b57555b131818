#pragma once

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_interceptor.h>

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/auth/gate.h"
#include "db/auth/tls.h"

// What the database's gRPC servers and the services' have in common.
namespace stoa::rpc {

// Plain text if `tls` is empty.
std::shared_ptr<grpc::ServerCredentials> ServerCredentials(
    const auth::TlsText& tls);

using Interceptors = std::vector<
    std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>>;

// Bounds the threads and buffers, keeps connections alive, and adds gRPC's
// health and reflection services. Those two need no login, and tell nothing of
// any data.
void ConfigureServer(grpc::ServerBuilder& builder,
                     Interceptors interceptors = {});

absl::StatusOr<auth::Proof> ProofOf(const grpc::ServerContext& context);

// Cuts the message to what fits in a header.
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace stoa::rpc
