#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "apps/sink/batch.h"
#include "apps/sink/consume.h"
#include "apps/sink/kafka_client.h"
#include "apps/sink/partition_cursor.h"
#include "apps/sink/topics.h"

namespace stoa::apps::sink {

// Reads a consumer's partitions from their checkpoints on, for as long as
// nothing is in doubt. It can be dropped at any moment, and must be after any
// error: the next shift starts from what the database says.
class Shift {
 public:
  // What outlasts a shift.
  struct Context {
    const Store& store;
    const ConsumeOptions& options;
    KafkaClient& kafka;
    Probe& probe;
    Batch& batch;
    Summary summary;  // Of all that was committed.
    // The topics of which a record has counted with their decoder_options.
    std::set<std::string> proven;
  };

  explicit Shift(Context& context)
      : context_(context), call_{.timeout = context.options.call_timeout} {}

  // Takes on the partitions that the group has given.
  absl::Status Start();
  // Reads a few thousand records, or waits a moment for one.
  absl::Status Read();
  // Makes what was read durable, and then its checkpoints.
  absl::Status Commit();
  // Sends the checkpoints' offsets to Kafka.
  void PublishOffsets();

  // Whether a new shift must take over. Commit then does nothing.
  bool over() const { return over_; }
  bool commit_is_due() const;
  // Whether all that the partitions held at Start has been read.
  bool caught_up() const;
  // The offsets that wait to be read.
  int64_t lag() const;
  int64_t partitions() const { return std::ssize(partitions_); }
  // For each stopped partition, a sentence.
  std::vector<std::string> Stops() const;
  // Not OK if a topic's records are held back, since none of them counts.
  absl::Status CheckOptionsWork() const;

 private:
  struct Topic {
    std::string options;
    bool proven = false;
    Summary held;  // Of the records that were passed over until then.
    bool warned = false;
  };
  struct Partition {
    PartitionId id;
    Topic* topic = nullptr;
    PartitionCursor cursor;
    Batch::SourceId source = 0;
    int64_t end = 0;       // As last seen.
    int64_t told_end = 0;  // As its leader last answered when asked.
    absl::Time seen;       // When its broker was last heard.
    bool fresh = false;    // Something has been delivered since then.
    bool heard = false;    // Anything has been delivered.
    bool at_end = false;   // That was the last delivery.
    bool fetched = false;  // It was not stopped at Start.
  };

  void Add(const PartitionId& id, Checkpoint checkpoint, Range stored);
  absl::Status Take(const Delivery& delivery);
  void Apply(Partition& partition, const Delivery& record);
  Partition* Find(const Delivery& delivery);
  void UpdateEnds();
  void AskForEnds();
  void HurryIfBehind();

  absl::Status CompareOptions(const std::string& name, Topic& topic);
  void Prove(const std::string& name, Topic& topic);
  absl::Status ReviewHeldTopics();
  absl::StatusOr<bool> TopicsAreTheSame();
  absl::Status WriteBatch();
  absl::Status SaveProgress();
  absl::StatusOr<bool> NeedsNewShift();

  Context& context_;
  const CallOptions call_;
  std::map<std::string, Topic> topics_;
  std::vector<Partition> partitions_;  // Sorted by id.
  Partition* last_ = nullptr;          // Of the last delivery.
  bool unreached_ = false;  // A partition is left out, as no broker answered.
  bool over_ = false;
  bool drained_ = false;  // The last Read took all that had been fetched.
  std::optional<absl::Time> reading_since_;  // Since the last commit.
  absl::Time committed_at_;                  // When that began.
  absl::Time published_at_;
  absl::Time asked_at_;  // For the partitions' ends.
  absl::Time stops_checked_at_;
  absl::Time ends_at_ = absl::InfiniteFuture();
};

}  // namespace stoa::apps::sink
