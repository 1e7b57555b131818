#pragma once

#include <cstdint>
#include <map>
#include <string>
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
  // Why the region is not as meta wants it; empty if it is.
  std::string Problem(const TableEntry& entry,
                      const RegionRecord& region) const;
  // Whether the servers do all that meta says, and no more.
  bool IsSettled() const;

  std::vector<TableEntry> tables;
  std::vector<Server> servers;
  std::map<Tenure, RegionReport> reports;  // Without meta's.
  uint64_t file_releases = 0;              // Summed over the servers.
};

}  // namespace stoa
