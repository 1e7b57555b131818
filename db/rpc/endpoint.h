#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/descriptor.h"

namespace stoa::rpc {

// Where a server listens. Cheap to copy.
class Endpoint {
 public:
  // `host` is a name, or an IPv4 or IPv6 address without brackets.
  static Endpoint Tcp(std::string host, int port);
  // Reads what name() gives for those.
  static absl::StatusOr<Endpoint> Parse(absl::string_view text);
  // The Unix socket `name` in a folder that exists, whose path may be longer
  // than a socket's address can be.
  static absl::StatusOr<Endpoint> UnixSocket(const std::string& folder,
                                             absl::string_view name);

  bool is_tcp() const { return folder_ == nullptr; }
  const std::string& host() const { return host_; }
  int port() const { return port_; }
  // For people: "host:port", or the socket's path.
  const std::string& name() const { return name_; }
  // For gRPC. Valid while a copy of the endpoint lasts.
  std::string Uri() const;

  // Whether the host is "localhost" or a loopback address in figures.
  bool IsLoopback() const;
  // Says why a server could not listen here, which gRPC only logs.
  absl::Status CheckCanListen() const;
  // Keeps other users from a Unix socket that is being listened on.
  absl::Status MakePrivate() const;

 private:
  Endpoint() = default;

  std::string name_;
  std::string host_;
  int port_ = 0;
  std::shared_ptr<const Descriptor> folder_;
  std::string short_path_;  // Leads through folder_.
};

}  // namespace stoa::rpc
