#include "stoa/query.h"

#include <algorithm>

namespace stoa {

KeyRange KeyRange::Intersect(const KeyRange& other) const {
  const bool other_stops_first =
      stop.empty() || (!other.stop.empty() && other.stop < stop);
  return {std::max(start, other.start), other_stops_first ? other.stop : stop};
}

ScanMetrics& ScanMetrics::operator+=(const ScanMetrics& other) {
  regions += other.regions;
  rows_examined += other.rows_examined;
  files += other.files;
  blocks += other.blocks;
  blocks_from_disk += other.blocks_from_disk;
  return *this;
}

Totals& Totals::operator+=(const Totals& other) {
  rows += other.rows;
  cells += other.cells;
  sum += other.sum;
  if (other.min) min = std::min(*other.min, min.value_or(*other.min));
  if (other.max) max = std::max(*other.max, max.value_or(*other.max));
  return *this;
}

}  // namespace stoa
