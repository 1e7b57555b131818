#include "loadgen/workload/measure.h"

#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "apps/shutdown.h"
#include "loadgen/workload/caller.h"
#include "loadgen/workload/in_flight.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

void CallBlocking(Store& store, absl::Span<Caller> callers) {
  std::vector<std::jthread> threads;
  for (Caller& caller : callers) {
    threads.emplace_back([&store, &caller] {
      caller.RestartClock();
      while (!caller.finished()) caller.End(store.Execute(caller.Begin()));
    });
  }
}

absl::StatusOr<Tally> RunCallers(Store& store, const Workload& workload,
                                 const Round& round) {
  const OperationSource source(workload);
  const auto [threads, in_flight] = round.callers;
  const int64_t start_ns = NowNanos();
  const int64_t deadline_ns =
      start_ns + static_cast<int64_t>(round.seconds * 1e9);
  const int count = in_flight > 0 ? in_flight : threads;
  std::vector<Caller> callers;
  callers.reserve(count);
  for (int stream = 0; stream < count; ++stream) {
    callers.emplace_back(source, Random(round.seed, stream), deadline_ns);
  }
  if (in_flight > 0) {
    KeepInFlight(store, absl::MakeSpan(callers), threads);
  } else {
    CallBlocking(store, absl::MakeSpan(callers));
  }
  Tally tally = {.seconds = static_cast<double>(NowNanos() - start_ns) / 1e9};
  if (apps::StopRequested()) return absl::CancelledError("interrupted");
  for (const Caller& caller : callers) tally += caller.tally();
  return tally;
}

}  // namespace

std::string Describe(const Callers& callers) {
  const auto [threads, in_flight] = callers;
  if (in_flight == 0) return absl::StrFormat("%d blocking", threads);
  if (threads == 1) return absl::StrFormat("%d in flight", in_flight);
  return absl::StrFormat("%d in flight from %d threads", in_flight, threads);
}

absl::StatusOr<Tally> Measure(Store& store, const Workload& workload,
                              const Round& round) {
  if (!workload.dataset.counters) return RunCallers(store, workload, round);
  STOA_ASSIGN_OR_RETURN(const int64_t before, store.SumCounters());
  STOA_ASSIGN_OR_RETURN(Tally tally, RunCallers(store, workload, round));
  // A failed increment may or may not have counted.
  if (tally.errors > 0) return tally;
  STOA_ASSIGN_OR_RETURN(const int64_t after, store.SumCounters());
  if (after - before != tally.increments) {
    return absl::DataLossError(absl::StrFormat(
        "%d increments were acknowledged, but the counters in %s grew by %d",
        tally.increments, workload.dataset.TableName(), after - before));
  }
  return tally;
}

}  // namespace stoa::loadgen
