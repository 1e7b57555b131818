#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/fs/hdfs/config.h"
#include "db/fs/hdfs/rpc_client.h"
#include "stoa/status.h"

namespace stoa::hdfs {

// Asks each NameNode at most once.
inline constexpr absl::Duration kNoPatience = absl::ZeroDuration();

// Whichever of a cluster's NameNodes is active. Thread-safe.
class NameNode {
 public:
  explicit NameNode(const Config& config);

  // The name under which this client holds its leases.
  const std::string& client() const { return client_; }

  // Waits through a restart, a failover or safe mode, by default for as long as
  // the configuration says. The call takes effect at most once.
  template <typename Reply = wire::Nothing>
  absl::StatusOr<Reply> Call(absl::string_view method, const Message& request,
                             std::optional<absl::Duration> patience = {}) {
    Reply reply;
    STOA_RETURN_IF_ERROR(Persist(rpc_.NewCall(method, request, reply),
                                 patience.value_or(patience_)));
    return reply;
  }

 private:
  absl::Status Persist(RpcCall call, absl::Duration patience);

  const std::vector<Address> addresses_;
  const absl::Duration patience_;
  const std::string client_;
  RpcClient rpc_;
  std::atomic<size_t> active_ = 0;  // The last one to answer.
};

}  // namespace stoa::hdfs
