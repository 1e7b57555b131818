#include <benchmark/benchmark.h>

#include <csignal>
#include <stdexcept>

#include "db/base/clock.h"
#include "loadgen/cluster/rig.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

using test::Must;

// From kill -9 of the server that has meta and all four regions, with a million
// unflushed rows, until each region has taken a write. Less the session
// timeout.
void WritesResume(benchmark::State& state, Storage storage) {
  constexpr int kRegions = 4;
  constexpr int64_t kRows = 1'000'000;  // 147 MB of cells.
  Rig rig(storage, kRegions);
  test::StoaProcess& victim = rig.cluster().MetaServer();
  Require(rig.admin().SetBalancing(false));
  const TableStatus table = Must(rig.admin().DescribeTable("t"));
  for (const RegionStatus& region : table.regions) {
    Require(rig.admin().Move("t", region.id, victim.host_and_port()));
  }
  rig.Load(0, kRows, /*value_bytes=*/100);
  const TableStatus loaded = Must(rig.admin().DescribeTable("t"));
  for (const RegionStatus& region : loaded.regions) {
    if (region.stores[0].files > 0) throw std::runtime_error("it has flushed");
  }

  while (state.KeepRunning()) {
    const absl::Duration killed = Uptime();
    victim.Stop(SIGKILL);
    rig.Load(kRows, kRegions, /*value_bytes=*/100);
    state.SetIterationTime(
        absl::ToDoubleSeconds(Uptime() - killed - kSessionTimeout));
  }
  if (Must(rig.table().Aggregate(AggregateKind::kCount)).rows !=
      kRows + kRegions) {
    throw std::runtime_error("rows are missing");
  }
}
BENCHMARK_CAPTURE(WritesResume, local, Storage::kLocal)->Apply(TimeOnce);
BENCHMARK_CAPTURE(WritesResume, hdfs, Storage::kHdfs)->Apply(TimeOnce);

// Enabling a table: each of its regions has a store file and a file of retry
// records, and is assigned and opened.
void RegionsOpen(benchmark::State& state, Storage storage) {
  const auto regions = static_cast<int>(state.range(0));
  Rig rig(storage, regions);
  rig.Load(0, regions, /*value_bytes=*/100);
  Require(rig.admin().DisableTable("t"));
  while (state.KeepRunning()) {
    const absl::Duration start = Uptime();
    Require(rig.admin().EnableTable("t"));
    state.SetIterationTime(absl::ToDoubleSeconds(Uptime() - start));
  }
  if (Must(rig.table().Aggregate(AggregateKind::kCount)).rows != regions) {
    throw std::runtime_error("rows are missing");
  }
}
BENCHMARK_CAPTURE(RegionsOpen, local, Storage::kLocal)
    ->Arg(1000)
    ->Arg(10'000)
    ->Apply(TimeOnce);
BENCHMARK_CAPTURE(RegionsOpen, hdfs, Storage::kHdfs)
    ->Arg(1000)
    ->Arg(10'000)
    ->Apply(TimeOnce);

}  // namespace
}  // namespace stoa::loadgen
