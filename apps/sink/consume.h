#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "apps/sink/decoder.h"
#include "apps/sink/kafka_settings.h"
#include "apps/sink/store.h"
#include "apps/sink/summary.h"

namespace stoa::apps::sink {

struct ConsumeOptions {
  std::string brokers;
  std::vector<std::string> topics;
  std::string group;  // Empty: one that belongs to the data set.
  // Those that exactness depends on cannot be changed.
  KafkaSettings settings;
  // Ends once the partitions that the group gave to this consumer are read as
  // far as they reached then.
  bool until_caught_up = false;
  // By topic, whatever changes how the decoder reads a record. Until one of a
  // topic's records has counted with these, none is recorded as read, so a
  // mistake in them costs nothing.
  std::map<std::string, std::string> decoder_options;
  // Otherwise a topic that has counted with other options is refused. The
  // refusal calls this --new-options.
  bool new_options = false;
  // The app's command that calls GoOn. A stopped partition names it, followed
  // by " --topic TOPIC".
  std::string go_on_command = "resume";
  // Otherwise each record is a write of its own, which is far slower.
  bool preaggregate = true;
  // After a call has waited this long for the database, the consumer drops its
  // batch and attends to its group. Far below max.poll.interval.ms.
  absl::Duration call_timeout = absl::Seconds(15);
};

// Applies the records of Kafka topics until apps::RequestStop. A record with a
// null value is ignored undecoded. Any number of instances may share the work.
//
// It waits out a database or a broker that is away. A partition that has lost
// offsets, or is no longer the one that was read, stops until GoOn, and the
// others go on. The database alone says where to go on, so no failure leaves
// anything to repair.
//   INVALID_ARGUMENT     at the end, a topic has records, but none has counted
//   FAILED_PRECONDITION  a topic has counted with other options; or, with
//                        `until_caught_up`, a partition is stopped
absl::StatusOr<Summary> Consume(const Store& store, Decoder decoder,
                                const ConsumeOptions& options);

// Lets the stopped partitions of a topic go on, as their explanations say, once
// a consumer has them; one that runs does so by itself. Returns them as they
// were. FAILED_PRECONDITION if none is stopped.
absl::StatusOr<std::vector<SourceProgress>> GoOn(const Store& store,
                                                 const std::string& topic);

// Shows `use` the first `records` of each topic that are not null, with a name
// for their place. Joins no group and records nothing.
absl::Status Peek(
    const ConsumeOptions& options, int records,
    absl::FunctionRef<absl::Status(const std::string& where, const Record&)>
        use);

}  // namespace stoa::apps::sink
