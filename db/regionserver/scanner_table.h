#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/engine/read/scanner.h"
#include "db/protocol/data_service.h"
#include "db/regionserver/hosted_region.h"

namespace stoa {

struct OpenScanner {
  std::shared_ptr<HostedRegion> region;  // Null on a secondary.
  std::unique_ptr<Scanner> scanner;
  uint64_t id = 0;
  const Permit* opener = nullptr;  // Only compared: it may be gone.
  uint64_t next_page = 0;
  absl::Duration parked_at;  // An Uptime.
  uint64_t shortages = 0;    // The lane's count when the last page began.

  // Whether memory has run short since then, and this holds MemStores that its
  // region has flushed.
  bool MustYieldMemory() const;
};

// The scanners that wait for their next call. Any may be dropped at any time,
// since its client can start another where it left off. Thread-safe.
class ScannerTable {
 public:
  // `first_id` should be random, so that no id of an earlier run comes again.
  explicit ScannerTable(uint64_t first_id) : next_id_(first_id / 2 + 1) {}

  // Keeps the scanner, gives it an id if it has none, and returns that. When
  // the table is full, the oldest makes room.
  uint64_t Park(OpenScanner scanner) ABSL_LOCKS_EXCLUDED(mu_);
  // The one that a ScanRequest names, if it was opened under the same permit.
  std::optional<OpenScanner> Take(const Call& call) ABSL_LOCKS_EXCLUDED(mu_);

  // Fills in the reply to a ScanRequest, and parks the scanner if it has more.
  // May be WouldBlock.
  absl::Status ReadPage(OpenScanner open, const Tuning& tuning, bool may_block,
                        Call& call) ABSL_LOCKS_EXCLUDED(mu_);

  void DropIf(absl::FunctionRef<bool(const OpenScanner&)> unwanted)
      ABSL_LOCKS_EXCLUDED(mu_);

 private:
  Mutex mu_;
  uint64_t next_id_ ABSL_GUARDED_BY(mu_);
  std::map<uint64_t, OpenScanner> parked_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
