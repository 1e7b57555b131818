#pragma once

#include "absl/status/status.h"
#include "db/catalog/catalog.h"
#include "db/master/cluster.h"

namespace stoa {

// Removes the store files, MOB files and logs that nothing refers to or ever
// will. It lists them before it reads meta, so that meta accounts for all that
// it saw. Safe beside any other work, and beside itself.
absl::Status CollectFiles(const Cluster& cluster, const Catalog& catalog);

}  // namespace stoa
