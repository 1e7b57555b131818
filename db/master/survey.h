#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/catalog/catalog.h"
#include "db/master/cluster.h"

namespace stoa {

// What meta says, beside what the live servers said just afterwards.
struct Survey {
  struct Server {
    LiveServer live;
    absl::Status answered;
    bool has_meta = false;
  };

  // With a name, the servers are asked about that table alone.
  static Survey Of(const Cluster& cluster, std::vector<TableEntry> tables,
                   absl::string_view table = "");
  // Of every table but meta.
  static absl::StatusOr<Survey> Take(const Cluster& cluster,
                                     const Catalog& catalog);

  // Null unless the region's owner serves it.
  const RegionReport* Serving(const RegionRecord& region) const;
  // Null unless the server that meta names has that replica, which is not 0.
  const RegionReport* Secondary(const RegionRecord& region,
                                size_t replica) const;
  // Why the region is not as meta wants it; empty if it is.
  std::string Problem(const TableEntry& entry,
                      const RegionRecord& region) const;
  // Whether the servers do all that meta says of owners, and no more.
  bool IsSettled() const;

  std::vector<TableEntry> tables;
  std::vector<Server> servers;
  std::map<Tenure, RegionReport> reports;  // Without meta's.
  uint64_t file_releases = 0;              // Summed over the servers.
  // By the name of their server and their ReplicaId.
  std::map<std::pair<std::string, RegionId>, RegionReport> secondaries;
};

}  // namespace stoa
