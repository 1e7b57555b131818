#include "db/regionserver/admission.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"

namespace stoa {
namespace {

// The share of the MemStores' memory at which pressure begins.
constexpr double kCrowdedShare = 0.75;
// What may wait for the log, as a share of that memory.
constexpr int64_t kLogQueueDivisor = 8;

constexpr double kFastestBytesPerSecond = 512 << 20;
constexpr double kSlowestBytesPerSecond = 2 << 20;

}  // namespace

absl::StatusOr<Admission::Cost> Admission::Admit(
    const HostedRegion& region, const WriteRequest& request) const {
  const WriteLane& lane = region.lane();
  if (lane.wal->queued_bytes() > lane.budget.limit_bytes() / kLogQueueDivisor) {
    return absl::ResourceExhaustedError("the write-ahead log is behind");
  }
  const double memory_pressure =
      (lane.budget.used_share() - kCrowdedShare) / (1 - kCrowdedShare);
  const double pressure = std::max(memory_pressure, region.file_pressure());
  if (pressure <= 0) [[likely]]
    return Cost();

  if (pressure >= 1 || !pace_.HasRoom()) {
    const absl::Status trouble = lane.trouble.Get();
    return absl::ResourceExhaustedError(absl::StrCat(
        pressure == memory_pressure
            ? "the MemStores are full, and flushes are behind"
            : "a store has too many files, and compactions are behind",
        trouble.ok() ? "" : ": ", trouble.message()));
  }
  int64_t bytes = 0;
  for (const RowMutation& row : request.rows) bytes += row.ByteSize();
  return Cost{
      bytes,
      kFastestBytesPerSecond *
          std::pow(kSlowestBytesPerSecond / kFastestBytesPerSecond, pressure)};
}

}  // namespace stoa
