#include <benchmark/benchmark.h>

#include <future>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"
#include "db/base/clock.h"
#include "db/fs/posix_file_system.h"
#include "loadgen/cluster/rig.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

using test::Must;

constexpr absl::Duration kLength = absl::Minutes(10);

void Spin(absl::Duration end) {
  while (Uptime() < end) {
  }
}

// Writes and syncs large files, and returns how many bytes.
int64_t FillTheDisksQueue(const std::string& folder, absl::Duration end) {
  constexpr int kPiecesPerSync = 256;
  const std::shared_ptr<FileSystem> fs = NewPosixFileSystem(folder);
  const std::string piece(1 << 20, 'x');
  int64_t bytes = 0;
  for (; Uptime() < end; bytes += kPiecesPerSync * std::ssize(piece)) {
    const auto file = Must(fs->Create("ballast", FileUse::kBulk));
    for (int i = 0; i < kPiecesPerSync; ++i) Require(file->Append(piece));
    Require(file->Sync());
    Require(fs->Remove("ballast"));
  }
  return bytes;
}

double CountInLogs(test::ProcessCluster& cluster, absl::string_view words) {
  size_t count = 0;
  for (const test::StoaProcess& process : cluster.processes()) {
    const std::vector<std::string> parts = absl::StrSplit(process.Log(), words);
    count += parts.size() - 1;
  }
  return static_cast<double>(count);
}

// Puts at full speed on HDFS, beside a spinning thread for each core and a
// writer that keeps the disk busy. Any write that fails ends the run.
void Saturation(benchmark::State& state) {
  constexpr int64_t kRows = 1'000'000;
  constexpr int64_t kRowsPerStep = 10'000;
  Rig rig(Storage::kHdfs, /*regions=*/6);
  const std::string master = Must(rig.admin().DescribeCluster()).master;
  int64_t rows = 0;
  int64_t ballast = 0;
  while (state.KeepRunning()) {
    const absl::Duration end = Uptime() + kLength;
    std::vector<std::jthread> spinners(std::thread::hardware_concurrency());
    for (std::jthread& spinner : spinners) spinner = std::jthread(Spin, end);
    auto disk = std::async(std::launch::async, FillTheDisksQueue,
                           rig.folder().path(), end);
    for (; Uptime() < end; rows += kRowsPerStep) {
      rig.Load(rows % kRows, kRowsPerStep, /*value_bytes=*/300);
    }
    ballast = disk.get();
    state.SetIterationTime(absl::ToDoubleSeconds(kLength));
  }
  state.counters["server_failovers"] =
      CountInLogs(rig.cluster(), "The server starts afresh");
  state.counters["master_changed"] =
      Must(rig.admin().DescribeCluster()).master == master ? 0 : 1;
  state.counters["rows"] = static_cast<double>(rows);
  state.counters["ballast_bytes"] = static_cast<double>(ballast);
}
BENCHMARK(Saturation)->Apply(TimeOnce);

}  // namespace
}  // namespace stoa::loadgen
