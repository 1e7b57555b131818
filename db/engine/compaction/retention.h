#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/engine/cursor.h"
#include "db/engine/read/delete_tracker.h"
#include "stoa/schema.h"

namespace stoa {

// What a flush or compaction knows of the cells outside its input.
struct RetentionScope {
  // No older cell exists, so markers have done their work.
  bool oldest = false;
  // A later write may have deleted one of the input's versions. Those below it
  // then rank higher than they seem to, so none may be dropped for its rank.
  bool later_version_deletes = false;
};

// Decides which cells of one family survive a rewrite: all that any later read
// could see, or that hide something. Takes the cells in order.
class Retention {
 public:
  Retention(const FamilySchema& family, RetentionScope scope, int64_t now_ms);

  bool Keep(Cell cell, Sequence sequence);

 private:
  void StartColumn(CellKey key);
  bool KeepPut(Timestamp timestamp, Timestamp expiry);

  const FamilySchema& family_;
  const RetentionScope scope_;
  const int64_t now_ms_;
  const Timestamp expired_up_to_;

  DeleteTracker deletes_;
  std::string column_;
  // The versions kept of this column. One with a TTL of its own pushes out only
  // those that it outlives, since the others show again when it ends.
  int lasting_versions_ = 0;
  // Of the others, latest first: the order in which they usually come.
  std::vector<Timestamp> expiries_;
  Timestamp last_timestamp_ = -1;
  Timestamp last_expiry_ = 0;
};

}  // namespace stoa
