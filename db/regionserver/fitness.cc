#include "db/regionserver/fitness.h"

#include "db/base/clock.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Longer than a NameNode takes to fail over, and short enough that the calls
// that are waiting can still succeed on another server.
constexpr absl::Duration kLogPatience = absl::Seconds(30);
constexpr absl::Duration kFenceCheckPeriod = absl::Seconds(2);

}  // namespace

absl::Status Fitness::Check() {
  STOA_RETURN_IF_ERROR(verdict());
  absl::Status status =
      server_.membership->lost()
          ? absl::UnavailableError("its ZooKeeper session has ended")
          : CheckLogs();
  if (status.ok()) status = CheckNotFenced();
  verdict_.Set(status);
  return status;
}

absl::Status Fitness::CheckLogs() {
  absl::Status health;
  for (const LogKind kind : kLogKinds) {
    health.Update(server_.lane(kind).wal->health());
  }
  // The disk is shared, so another server would find it just as full.
  if (health.ok() || absl::IsResourceExhausted(health)) {
    logs_failing_since_.reset();
    return absl::OkStatus();
  }
  if (!logs_failing_since_) logs_failing_since_ = Uptime();
  return Uptime() - *logs_failing_since_ < kLogPatience ? absl::OkStatus()
                                                        : health;
}

// The master takes a log folder whose server has yet to join for a leftover.
absl::Status Fitness::CheckNotFenced() {
  if (Uptime() < next_fence_check_) return absl::OkStatus();
  next_fence_check_ = Uptime() + kFenceCheckPeriod;
  const absl::Status listed =
      server_.engine.fs.List(LogFolder(server_name_, LogKind::kMeta)).status();
  return absl::IsNotFound(listed)
             ? absl::UnavailableError("the master has fenced its log")
             : absl::OkStatus();
}

}  // namespace stoa
