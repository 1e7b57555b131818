#include <benchmark/benchmark.h>

#include <memory>

#include "db/base/check.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/engine/hfile/hfile_writer.h"
#include "db/fs/posix_file_system.h"
#include "db/model/cell_order.h"
#include "loadgen/micro/rows.h"
#include "tests/support/temp_folder.h"

namespace stoa {
namespace {

// A file of one cell a row, in the temporary folder.
struct ScratchFile {
  explicit ScratchFile(const FamilySchema& family = {}) : family(family) {
    Write();
    reader = HFileReader::Open(fs->Open("file").value(), cache).value();
  }

  void Write() {
    STOA_CHECK(fs->Remove("file").ok());
    HFileWriter writer(fs->Create("file", FileUse::kBulk).value(),
                       {.family = family, .with_tags = false});
    for (size_t i = 0; i < kRows; ++i) {
      STOA_CHECK(writer.Add(rows.NextCell(), i).ok());
    }
    STOA_CHECK(writer.Finish().ok());
  }

  // Reads up to `limit` cells from `row` on, with a new cursor.
  void Read(absl::string_view row, size_t limit) {
    const std::unique_ptr<Cursor> cursor = reader->NewCursor(context);
    for (cursor->Seek(search.FirstOnRow(row)); cursor->valid();
         cursor->Next()) {
      benchmark::DoNotOptimize(cursor->cell().value().back());
      if (--limit == 0) break;
    }
    STOA_CHECK(cursor->status().ok());
  }

  const FamilySchema family;
  const test::TempFolder folder;
  const std::shared_ptr<FileSystem> fs = NewPosixFileSystem(folder.path());
  Rows rows{kPresent, /*sorted=*/true};
  BlockCache cache{1 << 30};
  std::unique_ptr<HFileReader> reader;
  ReadContext context;
  SearchKey search;
};

ScratchFile& CachedFile() {
  static ScratchFile file;
  if (file.context.metrics.blocks == 0) file.Read("", kRows);
  return file;
}

// Searches the index and a block for a random row, then reads range(0) cells.
void HFileSearch(benchmark::State& state) {
  ScratchFile& file = CachedFile();
  Rows rows(kPresent, /*sorted=*/false);
  while (state.KeepRunning()) file.Read(rows.Next(), state.range(0));
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(HFileSearch)->ArgName("cells")->Arg(1)->Arg(50);

void HFileBloom(benchmark::State& state, uint64_t seed) {
  ScratchFile& file = CachedFile();
  Rows rows(seed, /*sorted=*/false);
  double passed = 0;
  while (state.KeepRunning()) {
    passed +=
        file.reader->MayHaveRow(rows.Next(), file.context).value() ? 1 : 0;
  }
  state.SetItemsProcessed(state.iterations());
  state.counters["passed"] = {passed, benchmark::Counter::kAvgIterations};
}
BENCHMARK_CAPTURE(HFileBloom, present, kPresent);
BENCHMARK_CAPTURE(HFileBloom, absent, kAbsent);

void TimeScans(benchmark::State& state, ScratchFile& file) {
  while (state.KeepRunningBatch(kRows)) file.Read("", kRows);
  state.SetItemsProcessed(state.iterations());
}

void HFileScanCached(benchmark::State& state) {
  TimeScans(state, CachedFile());
}
BENCHMARK(HFileScanCached);

// As a compaction reads: every block is read, checked and decoded.
void HFileScanUncached(benchmark::State& state, const FamilySchema& family) {
  ScratchFile file(family);
  file.context.fill_cache = false;
  TimeScans(state, file);
}
BENCHMARK_CAPTURE(HFileScanUncached, plain, {});
BENCHMARK_CAPTURE(HFileScanUncached, fast_diff,
                  {.encoding = Encoding::kFastDiff});
BENCHMARK_CAPTURE(HFileScanUncached, lz4, {.compression = Compression::kLz4});

void HFileWrite(benchmark::State& state) {
  ScratchFile file;
  while (state.KeepRunningBatch(kRows)) file.Write();
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(HFileWrite);

}  // namespace
}  // namespace stoa
