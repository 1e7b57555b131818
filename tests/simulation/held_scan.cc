#include "tests/simulation/held_scan.h"

#include <algorithm>
#include <utility>

#include "stoa/status.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {

HeldScan::HeldScan(const Table& table, Query query)
    : table_(table.name()),
      query_(std::move(query)),
      limit_(query_.spec.limit),
      rows_(table, query_.spec, {}) {
  query_.spec.limit = 0;
}

void HeldScan::Observe(const ModelTable& table, int64_t now_ms) {
  absl::StatusOr<Results> rows = table.Read(query_, now_ms);
  if (!rows.ok()) return Disturb();
  Moment moment;
  for (ResultRow& row : *rows) moment[row.key] = std::move(row.cells);
  if (moments_.empty() || moment != moments_.back()) {
    moments_.push_back(std::move(moment));
  }
}

absl::StatusOr<bool> HeldScan::Advance() {
  const absl::StatusOr<std::optional<ResultRow>> next = rows_.Next();
  if (!next.ok()) {
    if (may_fail_ && !absl::IsInternal(next.status()) &&
        !absl::IsDataLoss(next.status())) {
      return false;
    }
    return next.status();
  }
  const std::optional<ResultRow>& row = *next;
  if (limit_ > 0 && rows_read_++ == limit_) {
    if (row) return Mismatch("%s is past the limit", Text(*row));
    return false;
  }
  STOA_RETURN_IF_ERROR(CheckPassedOver(row));
  if (!row) return false;

  if (last_row_ && !Precedes(*last_row_, row->key)) {
    return Mismatch("%s came after %s", Text(*row), Quote(*last_row_));
  }
  last_row_ = row->key;
  const auto had_it = [&](const Moment& moment) {
    return moment.contains(row->key) && moment.at(row->key) == row->cells;
  };
  if (std::ranges::any_of(moments_, had_it)) return true;
  return Mismatch("at no moment was the row %s", Text(*row));
}

absl::Status HeldScan::CheckPassedOver(
    const std::optional<ResultRow>& next) const {
  for (const auto& first_seen : moments_.front()) {
    const std::string& key = first_seen.first;
    if (last_row_ && !Precedes(*last_row_, key)) continue;
    if (next && !Precedes(key, next->key)) continue;
    const auto had_it = [&](const Moment& other) {
      return other.contains(key);
    };
    if (std::ranges::all_of(moments_, had_it)) {
      return Mismatch("the scan skipped the row %s", Quote(key));
    }
  }
  return absl::OkStatus();
}

}  // namespace stoa::simulation
