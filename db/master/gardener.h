#pragma once

#include <cstdint>
#include <map>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/master/balancer.h"
#include "db/master/mover.h"
#include "db/master/survey.h"

namespace stoa {

// Keeps regions at a good size and in a good place, by what a survey found.
// Thread-safe.
class Gardener {
 public:
  Gardener(const Catalog& catalog, Mover& mover)
      : catalog_(catalog), mover_(mover) {}

  // Splits and merges as the tables' settings ask.
  absl::Status Resize(const Survey& survey);

  // Updates the regions' request rates. Call it regularly.
  void MeasureLoad(const Survey& survey) ABSL_LOCKS_EXCLUDED(mu_);

  // Moves serving regions, meta too, and returns how many.
  absl::StatusOr<int64_t> Rebalance(const Survey& survey, Balancing balancing)
      ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Load {
    Tenure tenure;
    int64_t requests = 0;
    double rate = 0;
  };

  absl::Status ResizeTable(const Survey& survey, const TableEntry& entry);
  double RateOf(RegionId region) ABSL_LOCKS_EXCLUDED(mu_);
  absl::StatusOr<int64_t> DrainMeta(const Survey& survey);

  const Catalog& catalog_;
  Mover& mover_;

  Mutex mu_;
  std::map<RegionId, Load> loads_ ABSL_GUARDED_BY(mu_);
  absl::Duration measured_at_ ABSL_GUARDED_BY(mu_);  // An Uptime.
};

}  // namespace stoa
