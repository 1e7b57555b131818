#include "db/engine/compaction/policy.h"

#include <algorithm>
#include <tuple>

#include "absl/numeric/int128.h"

namespace stoa {
namespace {

constexpr size_t kManySmallMobFiles = 16;

}  // namespace

std::optional<FileSpan> PickMinorCompaction(
    absl::Span<const int64_t> file_bytes, bool urgent, const Tuning& tuning) {
  const size_t fewest = std::max(tuning.min_compaction_files, 2);
  const size_t most = tuning.max_compaction_files;
  std::optional<FileSpan> best;
  std::tuple<size_t, int64_t> best_merit;
  for (size_t first = 0; first < file_bytes.size(); ++first) {
    int64_t total = 0;
    int64_t largest = 0;
    for (size_t count = 1; count <= most && first + count <= file_bytes.size();
         ++count) {
      const int64_t bytes =
          std::max(file_bytes[first + count - 1], tuning.small_file_bytes);
      total += bytes;
      largest = std::max(largest, bytes);
      const bool balanced = largest <= total - largest;
      if (count < fewest || !(balanced || urgent)) continue;
      const std::tuple merit(balanced ? count : 0, -total);
      if (!best || merit > best_merit) {
        best = {first, count};
        best_merit = merit;
      }
    }
  }
  return best;
}

bool IsMajorCompactionDue(RegionId region, int64_t oldest_file_ms,
                          int64_t now_ms, const Tuning& tuning) {
  const int64_t period_ms = std::max<int64_t>(
      absl::ToInt64Milliseconds(tuning.major_compaction_period), 1);
  // Multiples of the golden ratio spread consecutive ids most evenly.
  const uint64_t fraction = region * 0x9E3779B97F4A7C15;
  const auto phase_ms = static_cast<int64_t>(
      absl::Uint128High64(absl::uint128(fraction) * period_ms));
  return (oldest_file_ms + phase_ms) / period_ms <
         (now_ms + phase_ms) / period_ms;
}

std::set<FileName> PickMobFiles(absl::Span<const MobUse> uses,
                                const FamilySchema& family, bool thorough,
                                const Tuning& tuning) {
  std::set<FileName> picked;
  std::set<FileName> small;
  for (const MobUse& use : uses) {
    if (use.used_bytes * (thorough ? 1 : 2) < use.value_bytes ||
        (thorough && !family.mob)) {
      picked.insert(use.name);
    } else if (use.file_bytes < tuning.small_mob_file_bytes) {
      small.insert(use.name);
    }
  }
  if (!picked.empty() || small.size() >= (thorough ? 2 : kManySmallMobFiles)) {
    picked.merge(small);
  }
  return picked;
}

}  // namespace stoa
