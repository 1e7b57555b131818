#include "db/fs/hdfs/leases.h"

#include <algorithm>

#include "db/base/clock.h"

namespace stoa::hdfs {
namespace {

// Another client may take a file whose lease is a minute old.
constexpr absl::Duration kRenewInterval = absl::Seconds(10);
// Longer than a recovery waits for a silent DataNode.
constexpr absl::Duration kMaxAskInterval = absl::Seconds(64);

}  // namespace

absl::StatusOr<bool> LeaseRecovery::Advance(
    NameNode& name_node, std::optional<absl::Duration> patience) {
  const bool ask = Uptime() >= ask_at_;
  wire::PathRequest request;
  request.set_path(path_);
  if (ask) request.set_client(name_node.client());
  const auto closed = name_node.Call<wire::YesOrNo>(
      ask ? "recoverLease" : "isFileClosed", request, patience);
  if (absl::IsNotFound(closed.status())) return true;
  // The last block has been finished, but no DataNode has reported it yet.
  if (IsException(closed.status(), {"AlreadyBeingCreatedException"})) {
    return false;
  }
  STOA_RETURN_IF_ERROR(closed.status());
  if (ask) {
    ask_at_ = Uptime() + ask_interval_;
    ask_interval_ = std::min(2 * ask_interval_, kMaxAskInterval);
  }
  return closed->yes();
}

Leases::Leases(NameNode& name_node)
    : name_node_(name_node), task_("hdfs-leases", absl::Seconds(1), [this] {
        Renew();
        CloseAbandoned();
      }) {}

void Leases::Opened() {
  const MutexLock lock(mu_);
  ++open_files_;
}

void Leases::Closed() {
  const MutexLock lock(mu_);
  --open_files_;
}

void Leases::Abandoned(std::string path) {
  const MutexLock lock(mu_);
  --open_files_;
  abandoned_.push_back(std::move(path));
  task_.Wake();
}

void Leases::Renew() {
  if (const MutexLock lock(mu_); open_files_ == 0 || Uptime() < renew_at_) {
    return;
  }
  wire::RenewRequest request;
  request.set_client(name_node_.client());
  if (name_node_.Call("renewLease", request, kNoPatience).ok()) {
    renew_at_ = Uptime() + kRenewInterval;
  }
}

void Leases::CloseAbandoned() {
  {
    const MutexLock lock(mu_);
    for (auto& path : abandoned_) recoveries_.emplace_back(std::move(path));
    abandoned_.clear();
  }
  bool reachable = true;
  std::erase_if(recoveries_, [&](LeaseRecovery& recovery) {
    if (!reachable) return false;
    const absl::StatusOr<bool> closed =
        recovery.Advance(name_node_, kNoPatience);
    reachable = closed.ok() || IsException(closed.status());
    return closed.value_or(false);
  });
}

}  // namespace stoa::hdfs
