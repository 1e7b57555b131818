#include <benchmark/benchmark.h>

#include <deque>
#include <memory>

#include "db/engine/memstore/memstore.h"
#include "db/engine/read/merge_cursor.h"
#include "db/model/cell_order.h"
#include "loadgen/micro/rows.h"

namespace stoa {
namespace {

// Deals the rows out to `count` MemStores.
std::deque<MemStore> Fill(Rows& rows, size_t count) {
  std::deque<MemStore> stores;
  while (stores.size() < count) stores.emplace_back(nullptr);
  for (size_t i = 0; i < kRows; ++i)
    stores[i % count].Add(rows.NextCell(), i + 1);
  return stores;
}

void MemStoreAdd(benchmark::State& state, bool sorted) {
  Rows rows(kPresent, sorted);
  while (state.KeepRunningBatch(kRows)) Fill(rows, 1);
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK_CAPTURE(MemStoreAdd, random, false);
BENCHMARK_CAPTURE(MemStoreAdd, ascending, true);

void MemStoreSearch(benchmark::State& state) {
  Rows rows(kPresent, /*sorted=*/false);
  const std::deque<MemStore> stores = Fill(rows, 1);
  const std::unique_ptr<Cursor> cursor = stores[0].NewCursor();
  SearchKey search;
  while (state.KeepRunning()) {
    cursor->Seek(search.FirstOnRow(rows.Next()));
    benchmark::DoNotOptimize(cursor->cell().value().back());
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(MemStoreSearch);

// The worst case for a merge: every step changes the source. The sources lie in
// key order in memory, so that the merge is what is timed.
void Merge(benchmark::State& state) {
  Rows rows(kPresent, /*sorted=*/true);
  const std::deque<MemStore> stores = Fill(rows, state.range(0));
  MergeCursor merge;
  for (const MemStore& store : stores) merge.Add(store.NewCursor());
  while (state.KeepRunningBatch(kRows)) {
    for (merge.Seek(SearchKey().FirstOnRow("")); merge.valid(); merge.Next()) {
      benchmark::DoNotOptimize(merge.cell().value().back());
    }
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(Merge)->ArgName("sources")->Arg(1)->Arg(4)->Arg(12);

}  // namespace
}  // namespace stoa
