#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>

#include "absl/types/span.h"
#include "db/engine/manifest.h"
#include "db/engine/tuning.h"
#include "db/model/requests.h"
#include "stoa/schema.h"

// Which files are worth rewriting. Pure functions.
namespace stoa {

// Files that are adjacent in age, as positions in a store's list.
struct FileSpan {
  size_t first = 0;
  size_t count = 0;

  bool operator==(const FileSpan&) const = default;
};

// The longest run in which no file outweighs the others, so that a byte is
// rewritten only when its file can about double. If `urgent`, and there is no
// such run, the cheapest one instead.
std::optional<FileSpan> PickMinorCompaction(
    absl::Span<const int64_t> file_bytes, bool urgent, const Tuning& tuning);

// Each region has its own moment in every period, so that few come due at once.
bool IsMajorCompactionDue(RegionId region, int64_t oldest_file_ms,
                          int64_t now_ms, const Tuning& tuning);

// The MOB files whose live values should move: those that are mostly dead, and
// small ones once there are many. If `thorough`, any with a dead value, any two
// small ones, and all of a family that no longer uses MOB files.
std::set<FileName> PickMobFiles(absl::Span<const MobUse> uses,
                                const FamilySchema& family, bool thorough,
                                const Tuning& tuning);

}  // namespace stoa
