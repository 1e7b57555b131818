#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "tests/local_cluster/local_cluster.h"

namespace stoa::test {

// Creates the table "t", and has several threads increment its rows "a" to "z".
// A call that fails, or a stale read, fails the test.
class Counters {
 public:
  Counters(LocalCluster& cluster, std::vector<std::string> split_keys);

  // Returns after a few more increments.
  void AwaitProgress() const;
  // Expects the table to hold exactly what was acknowledged.
  void StopAndCheck();

 private:
  void Increment(size_t row);

  const Table table_;
  std::array<std::atomic<int64_t>, 26> acknowledged_ = {};
  std::atomic<int64_t> calls_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace stoa::test
