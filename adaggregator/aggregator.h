#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/store/checkpoint.h"
#include "adaggregator/store/counter_batch.h"
#include "adaggregator/store/rejects.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

// What became of the events of one run. Each is in exactly one of the totals.
struct Summary {
  std::string ToString() const;

  Applied applied;
  std::map<std::string, int64_t, std::less<>> ignored;  // By type.
  int64_t rejected = 0;
};

// Collects events from any sources until Commit. CounterBatch says in which
// order they must come.
class Aggregator {
 public:
  using SourceId = CounterBatch::SourceId;

  explicit Aggregator(Tables tables) : tables_(std::move(tables)) {}

  SourceId AddSource(const Checkpoint& source);

  void Add(SourceId source, int64_t position, const Event& event);
  void AddReject(SourceId source, int64_t position, const Reject& reject);
  // For the summary and the log alone.
  void NoteReject(const Reject& reject);
  void NoteRepeats(int64_t events) { summary_.applied.repeats += events; }

  bool full() const;
  // Whether the next Commit has an impression or a click.
  bool has_counts() const { return !counters_.empty(); }

  // OK means that everything added so far is durable.
  absl::Status Commit();
  // Forgets what was added since the last Commit, in the summary too.
  void Discard();

  const Summary& summary() const { return summary_; }

  // For a source in which nothing counts, an error that says why. Such a source
  // is most likely mapped wrongly, and must not be recorded as read.
  absl::Status NothingCounts() const;

 private:
  Tables tables_;
  CounterBatch counters_;
  std::vector<RowMutation> rejects_;
  Summary summary_;
  Summary committed_summary_;
  std::string first_problem_;
};

}  // namespace stoa::ads
