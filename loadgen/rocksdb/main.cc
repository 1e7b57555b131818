// RocksDB's side of `loadgen compare`.

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/table.h>

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "apps/program.h"
#include "loadgen/workload/driver.h"
#include "stoa/schema.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

absl::Status ToStatus(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return absl::InternalError("RocksDB: " + status.ToString());
}

absl::Status NoCounters() {
  return absl::UnimplementedError("RocksDB's side has no counters");
}

rocksdb::Slice ToSlice(absl::string_view bytes) {
  return {bytes.data(), bytes.size()};
}

rocksdb::Options TunedOptions(int64_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(cache_bytes);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(/*bits_per_key=*/10));
  table.data_block_index_type =
      rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  // On cached data these beat the defaults, for gets and for scans.
  table.block_size = 16 << 10;
  table.block_restart_interval = 1;

  rocksdb::Options options;
  options.create_if_missing = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kNoCompression;
  options.write_buffer_size = TableSchema().flush_bytes;
  options.max_write_buffer_number = 4;
  options.allow_concurrent_memtable_write = false;  // There is one writer.
  options.level_compaction_dynamic_level_bytes = true;
  options.IncreaseParallelism(
      static_cast<int>(std::thread::hardware_concurrency()));
  return options;
}

// Each row is one value under the bare row key. Writes go to the WAL, unsynced.
class RocksDbStore final : public Store {
 public:
  RocksDbStore(rocksdb::DB* db, const Dataset& dataset)
      : db_(db), dataset_(dataset) {}

  absl::Status Load() {
    const Values values(dataset_.value_bytes);
    Random random(/*seed=*/0);
    for (int64_t record = 0; record < dataset_.records; ++record) {
      STOA_RETURN_IF_ERROR(Put(RowKey(record), values.Pick(random)).status());
    }
    return absl::OkStatus();
  }

  Outcome Execute(const Operation& operation) override {
    // By default each thread counts every comparison and block that it reads.
    rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
    const RowKey key(operation.record);
    switch (operation.kind) {
      case Operation::Kind::kGet:
        return Get(key);
      case Operation::Kind::kPut:
        return Put(key, operation.value);
      case Operation::Kind::kShortScan:
        return Scan(key.view(), kShortScanRows);
      case Operation::Kind::kFullScan:
        return Scan("", /*limit=*/0);
      case Operation::Kind::kIncrement:
        break;
    }
    return NoCounters();
  }

  absl::Status Compact() override {
    // Rewriting the last level too drops its sequence numbers.
    rocksdb::CompactRangeOptions options;
    options.bottommost_level_compaction =
        rocksdb::BottommostLevelCompaction::kForceOptimized;
    return ToStatus(db_->CompactRange(options, nullptr, nullptr));
  }

  absl::StatusOr<int64_t> SumCounters() override { return NoCounters(); }

 private:
  int64_t CountIfWhole(const rocksdb::Slice& value) const {
    return std::cmp_equal(value.size(), dataset_.value_bytes) ? 1 : 0;
  }

  Outcome Get(const RowKey& key) {
    rocksdb::PinnableSlice value;  // Points into the cache: no copy.
    const rocksdb::Status status = db_->Get(read_, db_->DefaultColumnFamily(),
                                            ToSlice(key.view()), &value);
    if (status.IsNotFound()) return 0;
    STOA_RETURN_IF_ERROR(ToStatus(status));
    return CountIfWhole(value);
  }

  Outcome Put(const RowKey& key, absl::string_view value) {
    STOA_RETURN_IF_ERROR(
        ToStatus(db_->Put(write_, ToSlice(key.view()), ToSlice(value))));
    return 1;
  }

  Outcome Scan(absl::string_view start, int64_t limit) {
    const std::unique_ptr<rocksdb::Iterator> row(db_->NewIterator(read_));
    int64_t rows = 0;
    for (row->Seek(ToSlice(start)); row->Valid(); row->Next()) {
      rows += CountIfWhole(row->value());
      if (--limit == 0) break;
    }
    STOA_RETURN_IF_ERROR(ToStatus(row->status()));
    return rows;
  }

  const std::unique_ptr<rocksdb::DB> db_;
  const Dataset dataset_;
  const rocksdb::ReadOptions read_;
  const rocksdb::WriteOptions write_;
};

struct Options {
  std::string requests;
  std::string folder;
  apps::ByteSize cache;
};

absl::StatusOr<std::unique_ptr<Store>> Load(const Options& options,
                                            const Dataset& dataset) {
  rocksdb::DB* db = nullptr;
  STOA_RETURN_IF_ERROR(ToStatus(rocksdb::DB::Open(
      TunedOptions(options.cache.bytes),
      absl::StrCat(options.folder, "/", dataset.TableName()), &db)));
  auto store = std::make_unique<RocksDbStore>(db, dataset);
  STOA_RETURN_IF_ERROR(store->Load());
  return store;
}

int Main(int argc, char** argv) {
  apps::Program program("loadgen-rocksdb",
                        "Drives RocksDB for `loadgen compare`.");
  auto& options = program.Own<Options>();
  AddRequestsOption(program, options.requests);
  program.Option("--folder", options.folder, "Where the data goes").Required();
  program.Option("--cache", options.cache, "The block cache's size").Required();
  program.OnRun([&options] {
    return ServeRequests(options.requests, std::bind_front(Load, options));
  });
  return program.Run(argc, argv);
}

}  // namespace
}  // namespace stoa::loadgen

int main(int argc, char** argv) { return stoa::loadgen::Main(argc, argv); }
