#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "db/base/clock.h"
#include "loadgen/cluster/rig.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

constexpr int kRounds = 5;
constexpr int64_t kRows = 120'000;

using Change = absl::Status (*)(Rig& rig, const std::string& row);

absl::Status Move(Rig& rig, const std::string& /*row*/) {
  const TableStatus table = test::Must(rig.admin().DescribeTable("t"));
  return rig.admin().Move("t", table.regions[0].id, "");
}

absl::Status Split(Rig& rig, const std::string& row) {
  return rig.admin().Split("t", row);
}

// The slowest of one caller's puts to `row`, from just before the change until
// just after it.
absl::Duration LongestPut(Rig& rig, Change change, const std::string& row) {
  std::atomic<bool> changed = false;
  auto longest = std::async(std::launch::async, [&] {
    absl::Duration most;
    for (bool last = false; !last;) {
      last = changed;
      const absl::Duration start = Uptime();
      Require(rig.table().Apply(RowMutation(row).Set("f", "q", "v")));
      most = std::max(most, Uptime() - start);
    }
    return most;
  });
  const absl::Status status = change(rig, row);
  changed = true;
  Require(status);
  return longest.get();
}

// The median pause of a region that is being written to, and has about 128 MB
// unflushed before each change.
void Pause(benchmark::State& state, Storage storage, Change change) {
  Rig rig(storage, /*regions=*/1);
  Require(rig.admin().SetBalancing(false));
  while (state.KeepRunning()) {
    std::vector<absl::Duration> pauses;
    for (int round = 0; round < kRounds; ++round) {
      Require(rig.admin().DropTable("t"));
      Require(rig.admin().CreateTable(
          {.name = "t", .families = {{"f"}}, .flush_bytes = 256 << 20}));
      rig.Load(0, kRows, /*value_bytes=*/1020);
      pauses.push_back(LongestPut(rig, change, rig.Key(round + 1)));
    }
    std::ranges::sort(pauses);
    state.SetIterationTime(absl::ToDoubleSeconds(pauses[kRounds / 2]));
    state.counters["longest_ms"] = absl::ToDoubleMilliseconds(pauses.back());
  }
}
BENCHMARK_CAPTURE(Pause, move_local, Storage::kLocal, Move)->Apply(TimeOnce);
BENCHMARK_CAPTURE(Pause, move_hdfs, Storage::kHdfs, Move)->Apply(TimeOnce);
BENCHMARK_CAPTURE(Pause, split_local, Storage::kLocal, Split)->Apply(TimeOnce);
BENCHMARK_CAPTURE(Pause, split_hdfs, Storage::kHdfs, Split)->Apply(TimeOnce);

}  // namespace
}  // namespace stoa::loadgen
