#pragma once

#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/engine/context.h"
#include "db/engine/file_ledger.h"
#include "db/engine/region_view.h"
#include "db/engine/write/region_writer.h"

namespace stoa {

// Moves a region's MemStores to files, all families in one commit. Thread-safe.
class Flusher {
 public:
  Flusher(const EngineContext& context, CurrentView& view, RegionWriter& writer,
          FileLedger& ledger)
      : context_(context), view_(view), writer_(writer), ledger_(ledger) {}

  // Covers every write that came before the call. Reads and writes go on
  // meanwhile. After an error the cells stay in memory for the next try.
  absl::Status Flush() ABSL_LOCKS_EXCLUDED(mu_);
  // Covers only what an earlier flush set aside and failed to write.
  absl::Status Resume() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  absl::Status FlushFrozenLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::StatusOr<std::shared_ptr<const StoreFile>> WriteRetryFile(
      const MemStore& records, NewFiles& output) const;

  const EngineContext& context_;
  CurrentView& view_;
  RegionWriter& writer_;
  FileLedger& ledger_;

  Mutex mu_;  // Held for a whole flush. Taken before any other lock of the
              // region.
  std::optional<RegionWriter::Frozen> frozen_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
