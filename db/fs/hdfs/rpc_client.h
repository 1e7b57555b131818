#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/fs/hdfs/socket.h"
#include "hdfs_wire.pb.h"

namespace stoa::hdfs {

using Message = google::protobuf::MessageLite;

struct RpcCall {
  absl::string_view method;
  const Message& request;
  Message& reply;
  int32_t id = 0;  // A NameNode applies the tries of one id only once.
  int32_t tries = 0;
};

// Hadoop RPC to NameNodes, with simple authentication. Each call in flight has
// a connection to itself, so none waits for another. Thread-safe.
class RpcClient {
 public:
  explicit RpcClient(std::string user);

  RpcCall NewCall(absl::string_view method, const Message& request,
                  Message& reply);
  absl::Status Try(const Address& server, RpcCall& call);

 private:
  wire::CallHeader Header(int32_t call_id, int32_t retries) const;
  std::string Greeting() const;
  std::string Encode(const RpcCall& call) const;

  const std::string user_;
  const std::string client_id_;
  std::atomic<uint32_t> calls_ = 0;
  SocketPool idle_;
};

// Whether the server answered with an exception, rather than not at all.
bool IsException(const absl::Status& status);
// Likewise, for exceptions with these class names, less their packages.
bool IsException(const absl::Status& status,
                 std::initializer_list<absl::string_view> names);

// For bytes from a peer that make no sense.
absl::Status GarbledError();

}  // namespace stoa::hdfs
