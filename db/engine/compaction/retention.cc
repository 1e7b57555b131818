#include "db/engine/compaction/retention.h"

#include <algorithm>
#include <functional>

#include "absl/strings/match.h"
#include "db/engine/region_schema.h"
#include "db/engine/tags.h"

namespace stoa {

Retention::Retention(const FamilySchema& family, RetentionScope scope,
                     int64_t now_ms)
    : family_(family),
      scope_(scope),
      now_ms_(now_ms),
      expired_up_to_(ExpiredUpTo(family, now_ms)) {}

bool Retention::Keep(Cell cell, Sequence sequence) {
  const CellKey key = cell.key();
  if (key.column_bytes() != column_) StartColumn(key);
  if (key.type() != CellType::kPut) {
    return deletes_.AddMarker(key, sequence) && !scope_.oldest;
  }
  return !deletes_.Hides(key.timestamp(), sequence) &&
         KeepPut(key.timestamp(), Expiry(cell));
}

void Retention::StartColumn(CellKey key) {
  const absl::string_view column = key.column_bytes();
  // The row, with its length.
  if (!absl::StartsWith(column_, column.substr(0, 2 + key.row().size()))) {
    deletes_.StartFamily();
  }
  deletes_.StartColumn();
  column_.assign(column.data(), column.size());
  lasting_versions_ = 0;
  expiries_.clear();
  last_timestamp_ = -1;
}

bool Retention::KeepPut(Timestamp timestamp, Timestamp expiry) {
  const bool overwritten = timestamp == last_timestamp_;
  if (expiry <= now_ms_ || (overwritten && expiry <= last_expiry_))
    return false;

  const int64_t outliving =
      std::ranges::upper_bound(expiries_, expiry, std::greater<>()) -
      expiries_.begin();
  const int64_t rank =
      scope_.later_version_deletes ? 0 : lasting_versions_ + outliving;
  if (rank >= family_.max_versions ||
      (timestamp <= expired_up_to_ && rank >= family_.min_versions)) {
    return false;
  }

  // Puts with one timestamp are one version, which lasts as long as any of
  // them.
  if (overwritten) {
    expiries_.erase(
        std::ranges::lower_bound(expiries_, last_expiry_, std::greater<>()));
  }
  if (expiry == kLatest) {
    ++lasting_versions_;
  } else {
    expiries_.insert(expiries_.begin() + outliving, expiry);
  }
  last_timestamp_ = timestamp;
  last_expiry_ = expiry;
  return true;
}

}  // namespace stoa
