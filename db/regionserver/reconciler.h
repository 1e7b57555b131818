#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/catalog/catalog.h"
#include "db/regionserver/server_state.h"

namespace stoa {

// Opens, alters and closes a server's regions to match meta. Thread-safe.
class Reconciler {
 public:
  Reconciler(ServerState& server, const Catalog& catalog,
             std::string server_name)
      : server_(server),
        catalog_(catalog),
        server_name_(std::move(server_name)) {}

  // As in RegionHost. One region's failure holds up no other.
  absl::Status Reconcile(absl::string_view table) ABSL_LOCKS_EXCLUDED(mu_);

  // Gives up every region, meta last, and takes no more. Those that cannot be
  // flushed stay this server's in meta, so that the next start replays its log.
  absl::Status ReleaseAll() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  bool IsMine(const RegionRecord& record) const {
    return record.place.owner.name == server_name_;
  }
  // Takes a region as far as it can go without the log.
  absl::Status Tend(const TableEntry& entry,
                    const std::shared_ptr<const RegionSchema>& schema,
                    const RegionRecord& record)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  absl::Status Recover(const HostedRegions& regions)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void Drop(HostedRegion& hosted) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  ServerState& server_;
  const Catalog& catalog_;
  const std::string server_name_;

  Mutex mu_;  // Held for a whole call.
  bool stopped_ ABSL_GUARDED_BY(mu_) = false;
};

}  // namespace stoa
