#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "apps/program.h"
#include "loadgen/compare/comparison.h"

// Measures adaggregator on a real Kafka.
namespace stoa::loadgen {

// Beside a plain Java consumer that counts into HBase.
absl::StatusOr<std::vector<Result>> HoldAdCounts(const Peer& peer,
                                                 const Terms& terms);

// Adds the workloads `ad-backlog` and `ad-latency` to the command `run`.
void AddAdWorkloads(apps::Command& run);

}  // namespace stoa::loadgen
