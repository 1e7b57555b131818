#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "db/catalog/records.h"
#include "db/coord/coordinator.h"

namespace stoa {

// Counts the regions on the servers that take any, and picks homes for more.
// Draining servers take them only if there is no other. Not thread-safe.
class Spread {
 public:
  Spread(const std::vector<LiveServer>& live,
         const std::vector<TableEntry>& tables);

  // Of the servers that are `allowed`, that with the fewest regions of the
  // table, and then of all tables. It counts as having one more from now on.
  std::optional<ServerId> Take(
      const std::string& table,
      absl::FunctionRef<bool(const ServerId&)> allowed);

 private:
  struct Server {
    ServerId id;
    int regions = 0;
    absl::flat_hash_map<std::string, int> of_table;
  };

  std::vector<Server> servers_;
};

}  // namespace stoa
