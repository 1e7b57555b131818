#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/catalog/catalog.h"
#include "db/regionserver/server_state.h"

namespace stoa {

class Replicas;

// Opens, alters and closes the regions of one of a server's logs to match meta.
// Each log has its own, since the other regions wait for meta. One region's
// failure holds up no other. Thread-safe.
class Reconciler {
 public:
  // `replicas` is null if its regions can have none.
  Reconciler(ServerState& server, const Catalog& catalog,
             std::string server_name, LogKind kind,
             Replicas* replicas = nullptr)
      : server_(server),
        catalog_(catalog),
        server_name_(std::move(server_name)),
        kind_(kind),
        replicas_(replicas) {}

  // These two are as in RegionHost.
  absl::Status Reconcile(absl::string_view table) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status Release(const std::vector<Tenure>& tenures)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Gives up every region, and takes no more. Those that cannot be flushed stay
  // this server's in meta, so that their next owner replays its log.
  absl::Status ReleaseAll() ABSL_LOCKS_EXCLUDED(mu_);
  // The same without a try at any flush.
  void AbandonAll() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Opening {
    std::shared_ptr<HostedRegion> hosted;
    std::shared_ptr<const RegionSchema> schema;
  };

  // Gives up the regions that meta has taken away.
  void DropOthers(absl::string_view table,
                  const std::vector<TableEntry>& entries)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  std::shared_ptr<HostedRegion> FindOrAdd(const std::string& table,
                                          const RegionRecord& record)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // Takes each from whatever stage it has reached to serving.
  absl::Status Open(const std::vector<Opening>& openings);
  absl::Status ServeIfReplayed(HostedRegion& hosted);
  absl::Status Close(const HostedRegions& regions);
  HostedRegions StopTakingRegions() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void Drop(HostedRegion& hosted);

  ServerState& server_;
  const Catalog& catalog_;
  const std::string server_name_;
  const LogKind kind_;
  Replicas* const replicas_;

  Mutex mu_;  // Held for a whole call.
  bool stopped_ ABSL_GUARDED_BY(mu_) = false;
};

}  // namespace stoa
