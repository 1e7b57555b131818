#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/rpc/endpoint.h"

namespace stoa {

// The server that `address` names, or nullopt if it is a folder's path. What
// looks like a server's address gone wrong is an error, so that it never
// becomes a new folder.
absl::StatusOr<std::optional<rpc::Endpoint>> ParseAddress(
    absl::string_view address);

}  // namespace stoa
