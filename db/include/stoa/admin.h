#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/query.h"
#include "stoa/schema.h"

namespace stoa {

// Changes to a table that take effect together.
struct TableChange {
  std::vector<FamilySchema> add_families;
  std::vector<FamilySchema> replace_families;  // New settings, same data.
  std::vector<std::string> drop_families;      // With their data.
  Attributes attributes;                       // For TableSchema::Set.
};

struct StoreStatus {
  std::string family;
  int64_t files = 0;
  int64_t file_bytes = 0;
  int64_t mob_files = 0;
  int64_t mob_file_bytes = 0;
};

struct RegionStatus {
  uint64_t id = 0;
  KeyRange range;
  std::string server;               // Empty while the region is offline.
  std::vector<StoreStatus> stores;  // One for each family.
  // The share of its files' bytes that lie on its server's host.
  double locality = 1;
  int64_t requests = 0;  // Since it came to that server.
  std::string
      problem;  // Why it is not serving; empty if it is, or is disabled.
  // The servers of replicas 1, 2 and so on; empty for one that has none.
  std::vector<std::string> secondaries;
};

struct TableStatus {
  TableSchema schema;  // Its families are sorted by name.
  bool enabled = true;
  std::vector<RegionStatus> regions;  // In key order.
};

struct ServerStatus {
  std::string address;
  bool draining = false;
  bool has_meta = false;
  int64_t regions = 0;  // Without meta.
  std::string problem;  // Why it did not answer, if it did not.
};

struct ClusterStatus {
  std::string master;  // The active one's address.
  bool balancing = true;
  std::vector<ServerStatus> servers;  // The live ones, sorted by address.
};

enum class Compaction : uint8_t {
  kMinor,  // Merges the files that the size-tiered policy picks, if any.
  kMajor,  // Leaves one file a family, with nothing deleted or expired in it.
};

// Manages namespaces, tables and regions. Safe to call from many threads. Each
// call blocks until its change is durable and every server acts on it. A
// missing table or namespace is NOT_FOUND, a taken name ALREADY_EXISTS.
class Admin {
 public:
  virtual ~Admin() = default;

  virtual absl::Status CreateNamespace(absl::string_view name) = 0;
  // FAILED_PRECONDITION unless it is empty.
  virtual absl::Status DropNamespace(absl::string_view name) = 0;
  virtual absl::StatusOr<std::vector<std::string>> ListNamespaces() = 0;

  // Each split key starts a further region. Their order does not matter.
  virtual absl::Status CreateTable(const TableSchema& schema,
                                   std::vector<std::string> split_keys) = 0;
  absl::Status CreateTable(const TableSchema& schema) {
    return CreateTable(schema, {});
  }
  // The table stays online.
  virtual absl::Status AlterTable(absl::string_view table,
                                  const TableChange& change) = 0;
  // A disabled table keeps its data and refuses reads and writes with
  // FAILED_PRECONDITION. Both calls accept a table that is in that state.
  virtual absl::Status DisableTable(absl::string_view table) = 0;
  virtual absl::Status EnableTable(absl::string_view table) = 0;
  // Removes every row, keeps the schema and the split keys, and enables it.
  virtual absl::Status TruncateTable(absl::string_view table) = 0;
  virtual absl::Status DropTable(absl::string_view table) = 0;

  // Sorted by name.
  virtual absl::StatusOr<std::vector<std::string>> ListTables() = 0;
  virtual absl::StatusOr<TableStatus> DescribeTable(
      absl::string_view table) = 0;

  // Writes what the table holds in memory to store files.
  virtual absl::Status Flush(absl::string_view table) = 0;
  // Flushes, then compacts.
  virtual absl::Status Compact(absl::string_view table, Compaction kind) = 0;

  // Makes `key` the start of a region. An empty key splits each region that has
  // more than one row in the middle. No data is copied.
  virtual absl::Status Split(absl::string_view table,
                             absl::string_view key) = 0;
  // Makes one region of two neighbours, given by their ids in any order.
  virtual absl::Status Merge(absl::string_view table, uint64_t region,
                             uint64_t neighbour) = 0;
  // With an empty address, to the other server that has the fewest regions.
  virtual absl::Status Move(absl::string_view table, uint64_t region,
                            absl::string_view server) = 0;

  // Moves every region off a server, and gives it no more until it restarts or
  // `drain` is false.
  virtual absl::Status Drain(absl::string_view server, bool drain) = 0;
  // Evens out the regions now, even if balancing is off. Returns how many
  // moved.
  virtual absl::StatusOr<int64_t> Balance() = 0;
  // Whether the master does that by itself. It drains servers either way.
  virtual absl::Status SetBalancing(bool on) = 0;

  virtual absl::StatusOr<ClusterStatus> DescribeCluster() = 0;
  // Reads meta and the files, changes nothing, and returns one sentence for
  // each thing that is wrong or offline.
  virtual absl::StatusOr<std::vector<std::string>> Check() = 0;
};

}  // namespace stoa
