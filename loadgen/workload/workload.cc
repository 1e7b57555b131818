#include "loadgen/workload/workload.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "loadgen/workload/zipfian.h"

namespace stoa::loadgen {
namespace {

constexpr Dataset kYcsb = {.records = 100'000, .fields = 10};

constexpr Dataset Counters(int64_t records) {
  return {.records = records, .value_bytes = sizeof(int64_t), .counters = true};
}

constexpr Workload kWorkloads[] = {
    {"ycsb-a", "YCSB A: half reads of a row, half updates of a field", kYcsb,
     Mix{.get = 50, .put = 50}, /*zipfian=*/true},
    {"ycsb-c", "YCSB C: only reads of a row", kYcsb, Mix{.get = 100},
     /*zipfian=*/true},
    {"get", "Reads random rows of one cell", kCells, Mix{.get = 100}},
    {"put", "Overwrites random rows of one cell", kCells, Mix{.put = 100}},
    {"increment-spread", "Adds 1 to random counters", Counters(10'000),
     Mix{.increment = 100}},
    {"increment-hot", "Adds 1 to the same counter", Counters(1),
     Mix{.increment = 100}},
    {"short-scan", "Scans 50 rows from a random one", kCells,
     Mix{.short_scan = 100}},
    {"full-scan", "Scans the whole table", kCells, Mix{.full_scan = 100}},
};

Operation::Kind ChooseKind(const Mix& mix, Random& random) {
  int64_t percent = random.Below(100);
  for (const auto& [share, kind] :
       {std::pair(mix.get, Operation::Kind::kGet),
        std::pair(mix.put, Operation::Kind::kPut),
        std::pair(mix.increment, Operation::Kind::kIncrement),
        std::pair(mix.short_scan, Operation::Kind::kShortScan)}) {
    if (percent < share) return kind;
    percent -= share;
  }
  return Operation::Kind::kFullScan;
}

std::vector<uint64_t> LastKeys(int64_t records) {
  std::vector<uint64_t> keys;  // A heap with the smallest in front.
  for (int64_t record = 0; record < records; ++record) {
    const uint64_t key = Scramble(record);
    if (keys.size() == kShortScanRows) {
      if (key < keys.front()) continue;
      std::ranges::pop_heap(keys, std::greater());
      keys.pop_back();
    }
    keys.push_back(key);
    std::ranges::push_heap(keys, std::greater());
  }
  std::ranges::sort(keys);
  return keys;
}

}  // namespace

absl::Span<const Workload> AllWorkloads() { return kWorkloads; }

absl::StatusOr<Workload> FindWorkload(absl::string_view name,
                                      absl::Span<const Workload> among) {
  for (const Workload& workload : among) {
    if (workload.name == name) return workload;
  }
  return absl::NotFoundError(absl::StrCat("no workload is named '", name, "'"));
}

OperationSource::OperationSource(const Workload& workload)
    : workload_(workload), values_(workload.dataset.value_bytes) {
  if (workload.mix.short_scan > 0) {
    last_keys_ = LastKeys(workload.dataset.records);
  }
}

Operation OperationSource::Next(Random& random) const {
  const Dataset& dataset = workload_.dataset;
  Operation operation = {
      .kind = ChooseKind(workload_.mix, random),
      .record = workload_.zipfian ? ScrambledZipfian(random, dataset.records)
                                  : random.Below(dataset.records)};
  if (operation.kind == Operation::Kind::kPut) {
    operation.field = static_cast<int>(random.Below(dataset.fields));
    operation.value = values_.Pick(random);
  } else if (operation.kind == Operation::Kind::kShortScan) {
    operation.rows =
        last_keys_.end() -
        std::ranges::lower_bound(last_keys_, Scramble(operation.record));
  } else if (operation.kind == Operation::Kind::kFullScan) {
    operation.rows = dataset.records;
  }
  return operation;
}

}  // namespace stoa::loadgen
