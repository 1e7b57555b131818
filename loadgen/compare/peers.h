#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "loadgen/compare/side.h"
#include "loadgen/workload/measure.h"

namespace stoa::loadgen {

// One row of a comparison.
struct Contest {
  absl::string_view workload;
  Callers stoa;
  // The peer gets whichever of these is fastest in a trial.
  std::vector<Callers> peer;
};

// A system to compare with, and the terms on which Stoa meets it.
struct Peer {
  using Start = absl::Status (*)(Side& side, int64_t memory_bytes);

  absl::string_view name;
  Start start_peer = nullptr;
  Start start_stoa = nullptr;
  double warm_up_seconds = 0;  // For its JIT compiler, over all contests.
  std::vector<Contest> contests;
};

Peer HBase();
Peer RocksDb();

}  // namespace stoa::loadgen
