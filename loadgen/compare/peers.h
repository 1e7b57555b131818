#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "loadgen/compare/side.h"
#include "loadgen/workload/measure.h"

namespace stoa::loadgen {

struct Peer;
struct Result;
struct Terms;

// One row of a comparison.
struct Contest {
  absl::string_view workload;
  Callers stoa;
  // The peer gets whichever of these is fastest in a trial.
  std::vector<Callers> peer;
  // If set, this holds the contest on servers of its own. Neighbours that have
  // the same one come to it together, as all of the peer's contests.
  absl::StatusOr<std::vector<Result>> (*hold)(const Peer&,
                                              const Terms&) = nullptr;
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

// For contests that start servers of their own.
std::string PeersScript();
// The path of a program that lies beside this one.
std::string Beside(const char* program);
// These two return an address: ZooKeeper's, and one for --db.
absl::StatusOr<std::string> StartTunedHBase(Side& side, int64_t memory_bytes);
absl::StatusOr<std::string> StartStoa(Side& side, int64_t memory_bytes);
// `source` is a file of this folder.
absl::Status StartJavaDriver(Side& side, absl::string_view source,
                             const std::vector<std::string>& arguments);

}  // namespace stoa::loadgen
