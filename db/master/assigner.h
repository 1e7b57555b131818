#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/catalog/catalog.h"
#include "db/master/cluster.h"

namespace stoa {

// Compares meta with the live servers and repairs the difference: fences dead
// owners, gives each region of an enabled table a live one, and has the servers
// act on meta. After OK the table is served, or closed, as meta says. It keeps
// no state, so it can be run again after any failure.
//
// An empty name stands for every table but meta.
absl::Status Converge(const Cluster& cluster, const Catalog& catalog,
                      absl::string_view table);

}  // namespace stoa
