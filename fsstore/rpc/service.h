#pragma once

#include <memory>

#include "apps/service.h"
#include "fsstore/store/file_store.h"

namespace stoa::fsstore {

// Serves each user's files as fsstore/rpc/v1/files.proto declares. The result
// must be kept until `service` has stopped.
[[nodiscard]] std::shared_ptr<void> AddGrpcApi(apps::Service& service,
                                               const FileStore& store);

}  // namespace stoa::fsstore
