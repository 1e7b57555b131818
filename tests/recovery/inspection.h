#pragma once

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/catalog/locate.h"
#include "tests/local_cluster/local_cluster.h"

// Looks at a cluster from outside its network, so that looking is no step.
namespace stoa::test {

// As a client would find them.
absl::StatusOr<std::vector<RegionLocation>> Regions(LocalCluster& cluster,
                                                    absl::string_view table);

// Whether each row lies in exactly one of them.
bool CoverAllRows(const std::vector<RegionLocation>& regions);

// Names a store file, folder or log that nothing uses.
absl::Status CheckNoLeaks(LocalCluster& cluster);

// Waits for the master to collect them.
absl::Status AwaitNoLeaks(LocalCluster& cluster);

}  // namespace stoa::test
