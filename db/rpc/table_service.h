#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "stoa/database.h"

namespace stoa::rpc {

// The Tables service: each call blocks one of gRPC's threads on `database`.
std::unique_ptr<grpc::Service> NewTableService(Database database);

}  // namespace stoa::rpc
