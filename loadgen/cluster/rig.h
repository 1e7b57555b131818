#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "stoa/table.h"
#include "tests/processes/process_cluster.h"
#include "tests/support/temp_folder.h"

namespace stoa::loadgen {

enum class Storage : uint8_t { kLocal, kHdfs };

// The programs' default.
inline constexpr absl::Duration kSessionTimeout = absl::Seconds(6);

// A new cluster of two masters and three region servers, with the table "t".
// ZooKeeper and HDFS start with the first rig that needs them, and stay. A call
// that fails throws.
class Rig {
 public:
  Rig(Storage storage, int regions);

  test::ProcessCluster& cluster() { return cluster_; }
  Admin& admin() { return cluster_.admin(); }
  const Table& table() const { return table_; }
  const test::TempFolder& folder() const { return folder_; }

  // The rows go to the first regions in turn.
  std::string Key(int64_t row) const;
  // Writes rows of `value_bytes` each, from `first` on.
  void Load(int64_t first, int64_t rows, size_t value_bytes) const;

 private:
  Table CreateTable();

  const int regions_;
  test::TempFolder folder_;
  test::ProcessCluster cluster_;
  Table table_;
};

// Throws unless it is OK.
void Require(const absl::Status& status);

// For a benchmark that sets up a rig, and times one thing in it.
void TimeOnce(benchmark::internal::Benchmark* benchmark);

}  // namespace stoa::loadgen
