#include "db/fs/hdfs/leases.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/clock.h"

namespace stoa::hdfs {
namespace {

// Another client may take a file whose lease is a minute old.
constexpr absl::Duration kRenewInterval = absl::Seconds(10);
// Longer than a recovery waits for a silent DataNode.
constexpr absl::Duration kMaxAskInterval = absl::Seconds(64);
// The NameNode hands a recovery to the DataNode that it heard from last, and
// then waits 30 heartbeats for it. After one heartbeat that is a live one.
constexpr absl::Duration kAbandonDelay = absl::Seconds(4);

}  // namespace

LeaseRecovery::LeaseRecovery(std::string path, absl::Duration delay)
    : path_(std::move(path)), ask_at_(Uptime() + delay) {}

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

void Leases::Abandoned(uint64_t file_id) {
  const MutexLock lock(mu_);
  --open_files_;
  // Not by its name, which a new file may have taken by then.
  abandoned_.emplace_back(absl::StrCat("/.reserved/.inodes/", file_id),
                          kAbandonDelay);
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
    recoveries_.insert(recoveries_.end(), abandoned_.begin(), abandoned_.end());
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
