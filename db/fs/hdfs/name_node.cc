#include "db/fs/hdfs/name_node.h"

#include "absl/random/random.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "db/base/retries.h"

namespace stoa::hdfs {
namespace {

bool IsNotActive(const absl::Status& status) {
  return !status.ok() &&
         (!IsException(status) ||
          IsException(status,
                      {"StandbyException", "ObserverRetryOnActiveException"}));
}

bool IsNotReady(const absl::Status& status) {
  return IsException(status, {"RetriableException", "SafeModeException",
                              "NotReplicatedYetException"});
}

}  // namespace

NameNode::NameNode(const Config& config)
    : addresses_(config.name_nodes),
      patience_(config.name_node_patience),
      client_(absl::StrFormat("stoa_%016x",
                              absl::Uniform<uint64_t>(absl::BitGen()))),
      rpc_(config.user) {}

absl::Status NameNode::Persist(RpcCall call, absl::Duration patience) {
  Retries retries(patience);
  std::vector<std::string> failures;
  do {
    failures.clear();
    const size_t first = active_;
    for (size_t step = 0; step < addresses_.size(); ++step) {
      const size_t index = (first + step) % addresses_.size();
      absl::Status status = rpc_.Try(addresses_[index], call);
      if (!IsNotActive(status) && !IsNotReady(status)) {
        active_ = index;
        return status;
      }
      failures.push_back(
          absl::StrCat(addresses_[index].ToString(), ": ", status.message()));
    }
  } while (retries.Pause());
  return absl::UnavailableError(absl::StrFormat("no NameNode is ready (%s)",
                                                absl::StrJoin(failures, "; ")));
}

}  // namespace stoa::hdfs
