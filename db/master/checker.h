#pragma once

#include <string>
#include <vector>

#include "db/catalog/catalog.h"
#include "db/master/cluster.h"

namespace stoa {

// As Admin::Check. It opens every file that meta names, which reads its index
// but not its cells.
std::vector<std::string> FindProblems(const Cluster& cluster,
                                      const Catalog& catalog);

}  // namespace stoa
