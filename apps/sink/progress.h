#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "apps/sink/store.h"

// How far a data set is complete, as the database has it.
namespace stoa::apps::sink {

// What became of some records. Each is in exactly one of the three.
struct Totals {
  int64_t consumed() const { return counted + ignored + rejected; }
  Totals& operator+=(const Totals& other);

  int64_t counted = 0;
  int64_t ignored = 0;
  int64_t rejected = 0;
  // The latest event time among those counted; InfinitePast if there is none.
  absl::Time newest = absl::InfinitePast();
};

// The positions from `start` up to, but not including, `end`.
struct Range {
  int64_t size() const { return end - start; }
  bool operator==(const Range&) const = default;

  int64_t start = 0;
  int64_t end = 0;
};

// One file or topic partition. A position is a Kafka offset, or a record's
// number in its file from 0.
struct SourceProgress {
  enum class Kind : uint8_t { kFile, kPartition };

  // Offsets that were waiting at `seen`; 0 for a file.
  int64_t lag() const { return end > next ? end - next : 0; }

  Kind kind = Kind::kFile;
  std::string name;  // "ads.csv", or "topic ads partition 0". Displayable.
  int64_t next = 0;  // Every position below this is dealt with.
  int64_t end = 0;   // Where a partition ended at `seen`.
  // When it was last read. While nothing arrives, a consumer renews this every
  // few seconds if the brokers answer, so an old one means that they do not or
  // that no consumer is running.
  absl::Time seen = absl::UnixEpoch();
  Totals totals;  // Of the positions below `next`.
  // Offsets that Kafka removed before they were read, and that the user chose
  // to go on without.
  std::vector<Range> lost;
  // If the partition is stopped: why, and the command that goes on.
  std::string stopped;
  // A partition for which no broker has answered yet, so that nothing but its
  // name is known.
  bool unreached = false;
  // A file whose import is under way, or was interrupted.
  bool unfinished = false;
};

struct Progress {
  int64_t lag() const;
  // A sentence for each source that has lost offsets, or is stopped,
  // unreached or unfinished. With none, and no lag, the data set is complete.
  std::vector<std::string> Gaps() const;

  std::vector<SourceProgress> sources;  // Files first.
  Totals totals;
};

// One scan, of a row for each source.
absl::StatusOr<Progress> ReadProgress(const Store& store);

// A record that was set aside.
struct Reject {
  std::string where;   // Such as "ads.csv line 7". Displayable.
  std::string reason;  // Displayable.
  std::string record;  // Its first 4 KiB, which may be any bytes.
};

struct RejectPage {
  std::vector<Reject> rejects;
  // Names the following page, in letters and digits; empty after the last.
  std::string next_page;
};

// At most `limit` rejects, in the order of sources and positions. `page` is
// empty for the first page; one that ReadRejects did not give is
// INVALID_ARGUMENT.
absl::StatusOr<RejectPage> ReadRejects(const Store& store,
                                       const std::string& page, int limit);

}  // namespace stoa::apps::sink
