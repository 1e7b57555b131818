// fsstore's library on a database in the temporary folder, with default
// settings.

#include <benchmark/benchmark.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/base/check.h"
#include "fsstore/store/file_store.h"
#include "fsstore/store/rows.h"
#include "tests/support/temp_folder.h"

namespace stoa::fsstore {
namespace {

namespace rows = internal::rows;

std::string NameOf(int64_t number) {
  return absl::StrFormat("%08d.txt", number);
}

struct Scratch {
  // Writes the rows that `count` empty files would have, but in batches and
  // without the log, which takes a fraction of the time.
  Path Folder(int64_t count) const {
    Path path = Path::Parse(absl::StrCat("/", count)).value();
    const absl::StatusOr<Info> made = files.MakeFolder(path);
    if (absl::IsAlreadyExists(made.status())) return path;
    internal::Node file = {.type = NodeType::kFile,
                           .place = {internal::Guid::Parse(made->id).value()},
                           .owner = "ann",
                           .mode = 0644,
                           .content = internal::Content{.author = "ann"}};
    const Table table = database.OpenTable(rows::kTable).value();
    for (int64_t i = 0; i < count;) {
      std::vector<RowMutation> batch(1,
                                     RowMutation(rows::Key(file.place.folder)));
      for (; i < count && batch.size() <= 1000; ++i) {
        file.id = internal::Guid::Random();
        file.place.name = NameOf(i);
        file.place.token = internal::NewToken();
        batch.push_back(rows::Create(file, {}));
        batch[0].Add(
            rows::SwapEntry({}, file.place.name, {}, file.entry()).edits()[0]);
      }
      for (const auto& result : table.MutateBatch(
               std::move(batch), {.durability = Durability::kSkipWal})) {
        STOA_CHECK(result.ok());
      }
    }
    STOA_CHECK(database.admin().Compact(rows::kTable, Compaction::kMajor).ok());
    return path;
  }

  const test::TempFolder folder;
  const Database database = Open(folder.path()).value();
  const Files files = FileStore::Open(database).value().As("ann").value();
};

// The folder has range(0) entries. Pages of 100 start at any of range(1) names
// in its middle.
void FsstorePage(benchmark::State& state) {
  constexpr int kPage = 100;
  static const Scratch scratch;
  // Both lie in one table, whichever is measured.
  scratch.Folder(1000);
  scratch.Folder(1'000'000);
  const Path folder = scratch.Folder(state.range(0));
  const int64_t first = (state.range(0) - kPage - state.range(1)) / 2;
  std::mt19937 random(1);
  for (auto _ : state) {
    const PageOptions page = {NameOf(first + random() % state.range(1)), kPage};
    STOA_CHECK(scratch.files.List(folder, page).value().items.size() == kPage);
  }
}
BENCHMARK(FsstorePage)
    ->Args({1000, 900})
    ->Args({1'000'000, 900})
    ->Args({1'000'000, 999'900})
    ->MinWarmUpTime(1)
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

void FsstoreStat(benchmark::State& state) {
  const Scratch scratch;
  const Path folder = scratch.Folder(1000);
  int64_t i = 0;
  for (auto _ : state) {
    STOA_CHECK(
        scratch.files.Stat(folder.Child(NameOf(i++ % 1000)).value()).ok());
  }
}
BENCHMARK(FsstoreStat)->UseRealTime()->Unit(benchmark::kMicrosecond);

void FsstoreCreate(benchmark::State& state) {
  const Scratch scratch;
  const std::string content(state.range(0), 'x');
  int64_t i = 0;
  for (auto _ : state) {
    STOA_CHECK(
        scratch.files.Write(Path().Child(NameOf(i++)).value(), content).ok());
  }
}
BENCHMARK(FsstoreCreate)
    ->Arg(100)
    ->Arg(1 << 20)
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace stoa::fsstore
