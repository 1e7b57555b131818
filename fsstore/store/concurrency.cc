#include "fsstore/store/concurrency.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "absl/strings/cord.h"
#include "absl/time/clock.h"
#include "fsstore/store/node.h"

namespace stoa::fsstore::internal {
namespace {

constexpr char kConflictMark[] = "stoa.fsstore/conflict";
constexpr int kMaxAttempts = 500;  // About five seconds.
constexpr int kMaxBackOffMicros = 20'000;

constexpr size_t kMaxThreads = 16;
constexpr size_t kItemsWorthAThread = 8;

}  // namespace

absl::Status Conflict() {
  absl::Status conflict =
      absl::UnavailableError("others keep changing it; try again");
  conflict.SetPayload(kConflictMark, absl::Cord());
  return conflict;
}

bool IsConflict(const absl::Status& status) {
  return status.GetPayload(kConflictMark).has_value();
}

bool BackOff(int attempt) {
  if (attempt >= kMaxAttempts) return false;
  // The first conflict has mostly been cleared by the attempt that met it.
  const int limit = std::min(50 * attempt * attempt, kMaxBackOffMicros);
  if (attempt > 1) absl::SleepFor(absl::Microseconds(NewToken() % limit));
  return true;
}

absl::Status InParallel(size_t count,
                        absl::FunctionRef<absl::Status(size_t)> work) {
  std::vector<absl::Status> results(
      std::clamp<size_t>(count / kItemsWorthAThread, 1, kMaxThreads));
  std::atomic<size_t> next = 0;
  const auto run = [&](absl::Status& result) {
    for (size_t i = next++; i < count; i = next++) {
      result = work(i);
      if (!result.ok()) next = count;
    }
  };
  std::vector<std::thread> helpers;
  helpers.reserve(results.size() - 1);
  for (size_t i = 1; i < results.size(); ++i) {
    helpers.emplace_back(run, std::ref(results[i]));
  }
  run(results[0]);
  for (std::thread& helper : helpers) helper.join();
  absl::Status first;
  for (const absl::Status& result : results) first.Update(result);
  return first;
}

}  // namespace stoa::fsstore::internal
