#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "apps/program.h"
#include "loadgen/workload/measure.h"
#include "loadgen/workload/store.h"
#include "loadgen/workload/workload.h"

// In a comparison each database is driven by a process of its own, which can be
// paused. This driver prints "ready", then reads requests from a named pipe,
// one line of JSON each, and answers each with a line on standard output: the
// rate of a round, or 0. On any failure it says why on standard error and ends.
namespace stoa::loadgen {

struct Request {
  enum class Step : uint8_t {
    kLoad,    // Writes the workload's rows, unless that has been done.
    kSettle,  // Compacts them, and reads them all into the cache.
    kRun,     // Measures one round.
  };

  Step step = Step::kRun;
  Workload workload;
  Round round;
};

// Spells out the workload, for drivers in other languages.
std::string ToJsonLine(const Request& request);

// Returns a store that holds the dataset.
using StoreLoader =
    std::function<absl::StatusOr<std::unique_ptr<Store>>(const Dataset&)>;

// Adds the required option --requests.
void AddRequestsOption(apps::Command& command, std::string& pipe);

// Acts as a driver until the pipe is closed.
absl::Status AnswerRequests(
    const std::string& pipe, absl::Span<const Workload> workloads,
    absl::FunctionRef<absl::StatusOr<double>(const Request&)> answer);
// The same, for AllWorkloads.
absl::Status ServeRequests(const std::string& pipe, const StoreLoader& load);

}  // namespace stoa::loadgen
