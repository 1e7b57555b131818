#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adaggregator/aggregator.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/kafka/client.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

struct ConsumeOptions {
  std::string brokers;
  std::vector<std::string> topics;
  std::string group;  // Empty: one that is named after the database.
  KafkaClient::Settings settings;
  // Ends once the partitions that the group gave to this consumer are counted
  // as far as they reached then.
  bool until_caught_up = false;
  // Goes on after offsets that Kafka removed before they were counted.
  bool skip_lost = false;
  // Counts a partition from its start if it holds other records than it did.
  bool as_new = false;
};

// Counts JSON events until a stop is requested. The database alone says where
// to go on, so any failure leaves nothing to repair.
absl::StatusOr<Summary> Consume(const Tables& tables, const Mapping& mapping,
                                const ConsumeOptions& options);

}  // namespace stoa::ads
