#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "stoa/admin.h"
#include "stoa/v1/admin.pb.h"

// Both ends of admin.proto.
namespace stoa::rpc {

// Delivers a request and waits for its reply. Must be thread-safe.
using AdminSender =
    std::function<absl::StatusOr<v1::AdminReply>(const v1::AdminRequest&)>;

std::unique_ptr<Admin> NewRemoteAdmin(AdminSender send);

bool IsReadOnly(const v1::AdminRequest& request);

v1::AdminReply RunAdminRequest(const v1::AdminRequest& request, Admin& admin);

}  // namespace stoa::rpc
