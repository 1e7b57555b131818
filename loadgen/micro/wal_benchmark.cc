#include <benchmark/benchmark.h>

#include <memory>
#include <string>

#include "db/base/check.h"
#include "db/base/latch.h"
#include "db/engine/wal/wal.h"
#include "db/engine/wal/wal_reader.h"
#include "db/fs/posix_file_system.h"
#include "tests/support/temp_folder.h"

namespace stoa {
namespace {

// About the record of a put of 100 bytes.
constexpr int64_t kRecordBytes = 180;

// Tells a caller that some records are logged.
class Countdown final : public Wal::Waiter {
 public:
  explicit Countdown(int64_t records) : left_(records) {}

  void OnLogged(const absl::Status& status) override {
    STOA_CHECK(status.ok());
    left_.CountDown();
  }
  void Wait() { left_.Wait(); }

 private:
  Latch left_;
};

// A log on the disk of the temporary folder.
struct ScratchLog {
  void Write(int64_t records, Durability durability, bool may_block) {
    Countdown logged(records);
    for (int64_t i = 0; i < records; ++i) {
      wal->Append({record}, durability, logged);
    }
    wal->Commit(may_block);
    logged.Wait();
  }

  const test::TempFolder folder;
  const std::shared_ptr<FileSystem> fs = NewPosixFileSystem(folder.path());
  const std::unique_ptr<Wal> wal = Wal::Create(*fs, "", {}).value();
  const std::string record = std::string(kRecordBytes, 'x');
};

// One caller with range(0) records in flight. With one, it blocks as
// Table::Apply does; with more, syncs fall to the log's thread.
void WalAppend(benchmark::State& state, Durability durability) {
  const int64_t in_flight = state.range(0);
  ScratchLog log;
  uint64_t file = log.wal->current_file();
  while (state.KeepRunningBatch(in_flight)) {
    log.Write(in_flight, durability, /*may_block=*/in_flight == 1);
    if (log.wal->current_file() != file) {
      file = log.wal->current_file();
      STOA_CHECK(log.wal->RemoveFilesBefore(file).ok());
    }
  }
  state.SetItemsProcessed(state.iterations());
}

void InFlight(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("in_flight")->Arg(1)->Arg(16)->Arg(256)->UseRealTime();
}
BENCHMARK_CAPTURE(WalAppend, async, Durability::kAsyncWal)->Apply(InFlight);
BENCHMARK_CAPTURE(WalAppend, sync, Durability::kSyncWal)->Apply(InFlight);
BENCHMARK_CAPTURE(WalAppend, fsync, Durability::kFsyncWal)->Apply(InFlight);

void WalReplay(benchmark::State& state) {
  ScratchLog log;
  for (int batch = 0; batch < 1000; ++batch) {
    log.Write(100, Durability::kSyncWal, /*may_block=*/true);
  }
  STOA_CHECK(log.wal->Close().ok());
  int64_t records = 0;
  const auto count = [&](absl::string_view /*record*/) {
    ++records;
    return absl::OkStatus();
  };
  while (state.KeepRunning()) STOA_CHECK(ReadWal(*log.fs, "", count).ok());
  state.SetItemsProcessed(records);
  state.SetBytesProcessed(records * kRecordBytes);
}
BENCHMARK(WalReplay)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace stoa
