#pragma once

#include <grpcpp/impl/service_type.h>

#include <functional>
#include <memory>

#include "db/rpc/doorman.h"
#include "db/rpc/server.h"

namespace stoa::rpc {

// The Control service. All that it is given must outlive it.
std::unique_ptr<grpc::Service> NewControlService(
    const ClusterRole& role, Admin& admin, Doorman& doorman,
    const std::function<absl::StatusOr<bool>()>& requires_login);

}  // namespace stoa::rpc
