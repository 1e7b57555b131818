#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "loadgen/workload/measure.h"
#include "loadgen/workload/tally.h"
#include "loadgen/workload/workload.h"

namespace stoa::loadgen {

// The result of `loadgen run`.
struct Report {
  Workload workload;
  Tally tally;
  std::optional<Callers> callers;              // None for `load`.
  std::optional<int64_t> slowest_second_rows;  // Only for `load`.
  std::optional<int64_t> peak_memory_bytes;
};

std::string FormatText(const Report& report);
std::string FormatJson(const Report& report);

}  // namespace stoa::loadgen
