#include "db/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "db/base/thread_pool.h"

namespace stoa {

absl::Status InParallel(size_t count, size_t threads,
                        absl::FunctionRef<absl::Status(size_t)> work) {
  std::vector<absl::Status> results(count);
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) results[i] = work(i);
  };
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min(count, threads)) {
    helpers.push_back(StartThread("parallel", take_turns));
  }
  take_turns();
  for (std::thread& helper : helpers) helper.join();

  absl::Status first;
  for (const absl::Status& result : results) first.Update(result);
  return first;
}

}  // namespace stoa
