#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/master/mandate.h"
#include "db/master/survey.h"

namespace stoa {

// Gives each region the secondary replicas that its table asks for, as far as
// there are servers. A replica opens on a server only after the one that it
// succeeds has been seen to be gone, so no two ever answer for it. Thread-safe.
class Secondaries {
 public:
  Secondaries(const Cluster& cluster, const Catalog& catalog, Mandate& mandate)
      : cluster_(cluster), catalog_(catalog), mandate_(mandate) {}

  // As Assigner::Converge. The secondaries may still be catching up afterwards.
  absl::Status Converge(absl::string_view table) ABSL_LOCKS_EXCLUDED(mu_);

  // Whether Converge has nothing to do.
  static bool AreSettled(const Cluster& cluster, const Survey& survey);

 private:
  // Changes the secondaries of some regions, and returns whether it did.
  using Plan = absl::FunctionRef<bool(std::vector<TableEntry>&)>;

  // Tries the plan on `seen`, and if it changes anything carries it out on what
  // meta says by then. Returns whether it did.
  absl::StatusOr<bool> CarryOut(absl::string_view table,
                                std::vector<TableEntry> seen, Plan plan);

  const Cluster& cluster_;
  const Catalog& catalog_;
  Mandate& mandate_;
  Mutex mu_;  // Held for a whole call.
};

// One sentence for each secondary of the region that is not as it should be.
std::vector<std::string> ProblemsOfSecondaries(const Survey& survey,
                                               const TableEntry& entry,
                                               const RegionRecord& region);

}  // namespace stoa
