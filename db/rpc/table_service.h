#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "db/rpc/doorman.h"
#include "stoa/database.h"

namespace stoa::rpc {

// The Tables service: each call blocks one of gRPC's threads on `database`.
std::unique_ptr<grpc::Service> NewTableService(Database database,
                                               Doorman& doorman);

}  // namespace stoa::rpc
