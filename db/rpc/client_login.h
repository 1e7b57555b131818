#pragma once

#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include <string>

#include "absl/status/status.h"
#include "absl/strings/match.h"

// A client's part in logging in.
namespace stoa::rpc {

inline void ShowLogin(const std::string& authorization,
                      grpc::ClientContext& context) {
  if (!authorization.empty())
    context.AddMetadata("authorization", authorization);
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

// Trying again would only count as another guess. gRPC has RESOURCE_EXHAUSTED
// of its own, for a server that is out of threads.
inline bool IsLoginRefused(const absl::Status& status) {
  return absl::IsUnauthenticated(status) ||
         (absl::IsResourceExhausted(status) &&
          absl::StrContains(status.message(), "login"));
}

}  // namespace stoa::rpc
