#pragma once

#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "adaggregator/store/tables.h"
#include "apps/who.h"
#include "stoa/database.h"

namespace stoa::ads {

// The data set behind the fronts, and their only way to it. Each request opens
// it anew, since it may be created or reset while they run. Thread-safe.
class ServedDataSet {
 public:
  ServedDataSet(Database database, DataSetOptions options)
      : database_(std::move(database)), options_(std::move(options)) {}

  // For a route or method to declare. OpenFor checks the other tables.
  apps::Who readers() const;
  // PERMISSION_DENIED unless `user` may read each of its tables.
  absl::StatusOr<Tables> OpenFor(const User& user) const;

 private:
  const Database database_;
  const DataSetOptions options_;
};

// The length of a list of campaigns or rejects: `asked`, or the default.
absl::StatusOr<int> ListLimit(std::optional<int> asked);

}  // namespace stoa::ads
