#pragma once

#include <algorithm>
#include <vector>

#include "db/engine/cursor.h"
#include "stoa/cell.h"

namespace stoa {

// The delete rule, for reads and compactions alike: a marker hides the puts
// that it covers and that were written before it. Takes the cells of one family
// of one row in order, so a marker always arrives before the puts that it
// covers.
class DeleteTracker {
 public:
  void StartFamily() { family_.clear(); }
  void StartColumn() {
    column_ = 0;
    version_ = {};
  }

  // Returns false if the markers so far already hide all that this one does.
  bool AddMarker(CellKey key, Sequence sequence) {
    const Marker marker{key.timestamp(), sequence};
    if (key.type() == CellType::kDeleteFamily) {
      if (!family_.empty() && family_.back().sequence >= sequence) return false;
      family_.push_back(marker);
      return true;
    }
    if (Hides(marker.timestamp, sequence)) return false;
    if (key.type() == CellType::kDeleteColumn) {
      column_ = sequence;
    } else {
      version_ = marker;
    }
    return true;
  }

  bool Hides(Timestamp timestamp, Sequence sequence) const {
    if (sequence < column_) return true;
    if (timestamp == version_.timestamp && sequence < version_.sequence) {
      return true;
    }
    if (family_.empty()) return false;
    const auto end = std::partition_point(
        family_.begin(), family_.end(),
        [=](const Marker& marker) { return marker.timestamp >= timestamp; });
    return end != family_.begin() && sequence < end[-1].sequence;
  }

 private:
  struct Marker {
    Timestamp timestamp = -1;
    Sequence sequence = 0;
  };

  std::vector<Marker> family_;  // Timestamps fall, sequence numbers rise.
  Sequence column_ = 0;         // The latest of this column's markers so far.
  Marker version_;
};

}  // namespace stoa
