#pragma once

#include <cstddef>
#include <future>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "stoa/table.h"

namespace stoa::simulation {

// Starts `count` asynchronous calls with `start(index, callback)`, and then
// waits for their results.
template <typename T, typename Start>
std::vector<absl::StatusOr<T>> Gather(size_t count, Start start) {
  std::vector<std::future<absl::StatusOr<T>>> futures(count);
  for (size_t i = 0; i < count; ++i) {
    std::promise<absl::StatusOr<T>> promise;
    futures[i] = promise.get_future();
    start(i, Callback<T>([promise = std::move(promise)](
                             absl::StatusOr<T> result) mutable {
            promise.set_value(std::move(result));
          }));
  }
  std::vector<absl::StatusOr<T>> results;
  results.reserve(count);
  for (auto& future : futures) results.push_back(future.get());
  return results;
}

}  // namespace stoa::simulation
