#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "apps/sink/checkpoint.h"
#include "apps/sink/decoder.h"
#include "apps/sink/row_batch.h"
#include "apps/sink/summary.h"
#include "stoa/metrics.h"

namespace stoa::apps::sink {

// Decodes records from any sources, and holds their edits, their rejects and
// their tallies until they are written. RowBatch says in which order records
// must come.
class Batch {
 public:
  using SourceId = RowBatch::SourceId;

  Batch(const Store& store, Decoder decoder, bool preaggregate);

  SourceId AddSource(const Checkpoint& source);

  // Each of these makes a record the current one, whose text must last as long.
  // Decode returns whether it counts.
  bool Decode(const Record& record);
  void Reject(const Record& record, absl::Status reason);
  void Ignore(absl::string_view label);

  // Takes the current record. `place` is its line or its offset.
  void Add(SourceId source, int64_t position, int64_t place);
  // Only tallies it in `summary`.
  void Tally(SourceId source, int64_t place, Summary& summary) const;
  // Only logs it, if it is rejected and few have been.
  void LogIfRejected(SourceId source, int64_t place);

  bool full() const;
  // Of what was added since the last Clear.
  const Summary& summary(SourceId source) const {
    return sources_[source].summary;
  }

  // OK means that the rows and rejects of all that was added are durable.
  absl::Status Write(CallOptions call = {});
  void Clear();

 private:
  struct Source {
    std::string place_prefix;  // Such as "ads.csv line ".
    Summary summary;
  };

  std::string Describe(SourceId source, int64_t place) const;

  const Store store_;
  const Decoder decoder_;
  const metrics::Counter mutations_;
  std::vector<Source> sources_;  // By SourceId.
  RowBatch rows_;
  std::vector<RowMutation> rejects_;
  int64_t reject_bytes_ = 0;
  int64_t rejects_logged_ = 0;

  // The current record.
  absl::string_view text_;
  Effects effects_;
  absl::Status problem_;
};

}  // namespace stoa::apps::sink
