#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "stoa/login.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace stoa::test {

// Calls any method of a gRPC server, with no generated code.
class GrpcClient {
 public:
  // It uses TLS if `tls` has any file.
  explicit GrpcClient(const std::string& address, const TlsFiles& tls = {});

  // Sends one serialized message to a method of any kind, such as
  // "shop.v1.Orders/List", and returns the first reply: "" if there is none.
  absl::StatusOr<std::string> Call(const std::string& method,
                                   const std::string& message = "",
                                   const Login& login = {}) const;

  // All that the server's reflection tells of.
  absl::StatusOr<std::vector<std::string>> Methods() const;
  // Whether gRPC's health service says SERVING.
  absl::StatusOr<bool> IsServing() const;

  // For generated stubs.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 private:
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace stoa::test
