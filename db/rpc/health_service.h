#pragma once

#include <grpcpp/server_builder.h>

#include <memory>

namespace stoa::rpc {

// Puts this in the place of gRPC's own health service, which starts threads
// that read the sockets too, so that many a message costs a poller a wake-up.
// It answers Check but not Watch, and must outlive the server.
std::unique_ptr<grpc::Service> AddHealthService(grpc::ServerBuilder& builder);

}  // namespace stoa::rpc
