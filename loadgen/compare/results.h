#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "loadgen/workload/measure.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

// What one side reached in a contest.
struct Score {
  Callers callers;
  std::vector<double> rates;  // One for each round; at least one.
  int64_t peak_bytes = 0;     // Its client's resident memory, if measured.

  double Median() const;
  // The distance from the slowest round to the fastest, over the median.
  double Spread() const;
};

struct Result {
  Workload workload;
  Score stoa;
  Score peer;
  // If measured, in MB/s: what Stoa's server sent to the disk, and what the
  // disk takes from a plain writer.
  Score stored;
  Score disk;

  double Ratio() const { return stoa.Median() / peer.Median(); }
};

std::string FormatText(absl::string_view peer,
                       absl::Span<const Result> results);
std::string FormatJson(absl::string_view peer,
                       absl::Span<const Result> results);

}  // namespace stoa::loadgen
