#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "loadgen/workload/dataset.h"
#include "loadgen/workload/random.h"

namespace stoa::loadgen {

inline constexpr int kShortScanRows = 50;
// What most workloads run on: rows of one cell.
inline constexpr Dataset kCells = {.records = 1'000'000};

// The share of each operation, in percent.
struct Mix {
  int get = 0;
  int put = 0;
  int increment = 0;
  int short_scan = 0;
  int full_scan = 0;

  bool scans() const { return short_scan + full_scan > 0; }
};

struct Workload {
  absl::string_view name;
  absl::string_view help;
  Dataset dataset;
  Mix mix;
  bool zipfian = false;   // Otherwise each record is as likely as any other.
  bool in_bytes = false;  // Its rate counts the bytes of its values.

  // What its rate counts.
  absl::string_view unit() const {
    if (in_bytes) return "MB/s";
    return mix.full_scan > 0 ? "rows/s" : "ops/s";
  }
};

// With their default sizes.
absl::Span<const Workload> AllWorkloads();
absl::StatusOr<Workload> FindWorkload(
    absl::string_view name, absl::Span<const Workload> among = AllWorkloads());

struct Operation {
  enum class Kind : uint8_t { kGet, kPut, kIncrement, kShortScan, kFullScan };

  Kind kind = Kind::kGet;
  int64_t record = 0;  // For a short scan, where it starts.
  int field = 0;       // This and `value` are for a put.
  absl::string_view value;
  int64_t rows = 1;  // How many it reads or writes, if none is missing.
};

// Makes up the operations of a workload. Safe to call from many threads.
class OperationSource {
 public:
  explicit OperationSource(const Workload& workload);

  Operation Next(Random& random) const;

 private:
  const Workload workload_;
  const Values values_;
  // The table's last keys, as sorted numbers: a short scan from one of these
  // runs into the end.
  std::vector<uint64_t> last_keys_;
};

}  // namespace stoa::loadgen
