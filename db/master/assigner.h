#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/catalog/catalog.h"
#include "db/master/cluster.h"
#include "db/master/mandate.h"
#include "db/master/secondaries.h"

namespace stoa {

// Compares meta with the live servers and repairs the difference: fences
// stopped owners, gives each region of an enabled table a live one, and has the
// servers act on meta. Any call can be made again after any failure, by this
// master or the next. An empty name stands for every table but meta.
// Thread-safe.
class Assigner {
 public:
  using Homes = std::map<RegionId, ServerId>;

  // Keeps regions for one move, split or merge: while it lasts, Converge gives
  // them no owner. If the master dies, the next one simply assigns them.
  class Reservation {
   public:
    Reservation(Assigner& assigner, std::vector<RegionId> regions);
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

    // ABORTED if another one has any of them.
    absl::Status status() const;

   private:
    Assigner& assigner_;
    const std::vector<RegionId> regions_;
    bool held_ = false;
  };

  Assigner(const Cluster& cluster, const Catalog& catalog, Mandate& mandate)
      : cluster_(cluster), catalog_(catalog), mandate_(mandate) {}

  // After OK the table is served, or closed, as meta says.
  absl::Status Converge(absl::string_view table);

  // Gives reserved regions that have no owner these homes, if they are alive,
  // and has them opened. ABORTED if they all have owners.
  absl::Status Settle(absl::string_view table, const Homes& homes);

  // Follows a move, split or merge up. What fails is left to the upkeep.
  void MendSecondaries(absl::string_view table) {
    if (!secondaries_.Converge(table).ok()) doubt(table) = true;
  }

  // Set when something has failed, so that the servers may not be doing what
  // meta says. There is one for meta, and one for all other tables.
  std::atomic<bool>& doubt(absl::string_view table) {
    return table == kMetaTable ? meta_in_doubt_ : tables_in_doubt_;
  }

 private:
  // What one look at meta found.
  struct Findings {
    bool has_homeless = false;
    std::vector<std::string> stopped;  // Owners.
    absl::Status waiting;  // Names an owner that is gone, but may still serve.
  };

  absl::Status ConvergeOnce(absl::string_view table);
  // Returns whether anything was changed. `waiting` says why some regions
  // cannot be given an owner yet.
  absl::StatusOr<bool> Assign(absl::string_view table, const Homes& homes,
                              absl::Status& waiting);
  Findings Inspect(const std::vector<TableEntry>& tables, const Homes& homes);
  // `editor` is null for meta.
  absl::Status Rehome(absl::string_view table, const Homes& homes,
                      const std::set<std::string>& fenced,
                      const MetaEditor* editor);
  bool NeedsHome(const TableEntry& entry, const RegionRecord& region,
                 const Homes& homes) ABSL_LOCKS_EXCLUDED(mu_);

  const Cluster& cluster_;
  const Catalog& catalog_;
  Mandate& mandate_;
  Secondaries secondaries_{cluster_, catalog_, mandate_};
  std::atomic<bool> meta_in_doubt_ = false;
  std::atomic<bool> tables_in_doubt_ = false;

  Mutex mu_;
  std::set<RegionId> reserved_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
