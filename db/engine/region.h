#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/compaction/compactor.h"
#include "db/engine/context.h"
#include "db/engine/file_ledger.h"
#include "db/engine/flusher.h"
#include "db/engine/read/scanner.h"
#include "db/engine/region_view.h"
#include "db/engine/write/region_writer.h"

namespace stoa {

// Of a region's store files, without their MOB files. Of a file that a split
// has clipped, only the region's share counts, which is an estimate.
struct RegionSize {
  int64_t bytes = 0;
  int64_t local_bytes = 0;  // Those with a replica on this host.
};

// The storage of one key range of one table. Thread-safe. It starts no thread:
// its server decides when to flush and to compact.
class Region {
 public:
  // Everything that the references name must outlive the region and its
  // scanners.
  struct Options {
    const EngineContext& context;
    Wal& wal;
    MemoryBudget& budget;
    ManifestSink& sink;
    RegionIdentity identity;
    std::shared_ptr<const RegionSchema> schema;
  };

  // Opens the files. Whatever earlier owners logged must then be replayed
  // through writer(), and flushed, before the region serves.
  static absl::StatusOr<std::unique_ptr<Region>> Open(const Options& options,
                                                      const Manifest& manifest);

  // Appends the row's cells to the CellBlock `out`. May be WouldBlock.
  absl::Status Get(const GetRequest& request, bool may_block,
                   std::string& out) const;
  std::unique_ptr<Scanner> NewScanner(ScanPlan plan) const;

  // Where to split: a row with about half of the files' bytes, and at least one
  // other row, before it. Empty if the files have fewer than two rows. Reads a
  // few blocks of each file, and nothing that is still in memory.
  absl::StatusOr<std::string> MiddleRow() const;
  // Does no I/O.
  RegionSize size() const;

  // Does nothing for a schema that is not newer.
  void ApplySchema(const std::shared_ptr<const RegionSchema>& schema);

  // Refuses further writes, flushes, and ends compactions for good. After an
  // error, call it again.
  absl::Status Close();
  // The same without the flush, for a region whose data is no longer wanted.
  void Abandon();

  const RegionIdentity& identity() const { return identity_; }
  std::shared_ptr<const RegionView> view() const { return view_.Get(); }
  RegionWriter& writer() { return writer_; }
  Flusher& flusher() { return flusher_; }
  Compactor& compactor() { return compactor_; }
  FileLedger& ledger() { return ledger_; }

 private:
  struct Loaded;
  Region(const Options& options, const Manifest& manifest, Loaded loaded);

  ReadPoint CurrentPoint() const;

  const EngineContext& context_;
  MemoryBudget& budget_;
  const RegionIdentity identity_;
  CurrentView view_;
  RegionWriter writer_;
  FileLedger ledger_;
  Flusher flusher_;
  Compactor compactor_;
};

}  // namespace stoa
