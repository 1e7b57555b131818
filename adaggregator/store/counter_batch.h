#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "adaggregator/events/mapping.h"
#include "stoa/table.h"

namespace stoa::ads {

// What became of the events of a batch.
struct Applied {
  int64_t events = 0;  // One event can be an impression and a click.
  int64_t impressions = 0;
  int64_t clicks = 0;
  int64_t repeats = 0;  // Events that their row already held.

  Applied& operator+=(const Applied& other);
};

// Events in memory, grouped by their row, that are counted exactly once.
//
// Each row has a mark for each source: the last position that it holds. A write
// leaves out the events at or below the marks, and moves the marks along with
// the counters, on condition that they have not moved since they were read. So
// any number of writers may repeat events, in batches of any size, provided
// that each adds a source's events in order, from a position below which all
// are counted, and stops at a batch that fails.
class CounterBatch {
 public:
  using SourceId = int32_t;

  // Valid as long as this object.
  SourceId AddSource(const std::string& mark_name);
  const std::string& mark_name(SourceId source) const {
    return mark_names_[source];
  }

  void Add(SourceId source, int64_t position, const Event& event);

  bool empty() const { return events_ == 0; }
  bool full() const;
  void Clear();

  // One atomic write to each row. Leaves the batch empty; after an error, some
  // rows may hold their events and others not.
  absl::StatusOr<Applied> ApplyTo(const Table& hours);

 private:
  struct Entry {
    int64_t position;
    SourceId source;
    bool impression;
    bool click;
  };
  using Rows = absl::flat_hash_map<std::string, std::vector<Entry>>;
  using RowList = std::vector<const Rows::value_type*>;

  // Returns the rows that another writer changed in between.
  absl::StatusOr<RowList> TryToApply(const Table& hours, const RowList& rows,
                                     Applied& applied) const;
  CellSpec MarksOf(const RowList& rows) const;
  RowMutation Plan(const Rows::value_type& row, const Row& marks,
                   Applied& planned) const;

  std::vector<std::string> mark_names_;  // By SourceId.
  Rows rows_;
  int64_t events_ = 0;
  int64_t key_bytes_ = 0;
  std::string key_;  // Saves an allocation for each event.
};

}  // namespace stoa::ads
