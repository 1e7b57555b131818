#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tests/local_cluster/local_cluster.h"

namespace stoa::test {

inline constexpr const char* kMetaServer = "server1";
inline constexpr const char* kRegionServer = "server2";
inline constexpr const char* kSpareServer = "server3";
inline constexpr const char* kMaster = "master1";

// A cluster with two tables, and what they must hold. Balancing is off.
//
// "t" is cut at "h" and "p". Its first two regions are on kRegionServer and the
// last is beside meta. Each has counters, MOB values and deletes, in files and
// in the log. "u" has two regions on kRegionServer, for changes of schema.
class Scene {
 public:
  explicit Scene(uint64_t seed = 1);

  LocalCluster& cluster() { return cluster_; }
  Admin& admin() { return cluster_.admin(); }
  const Table& table() const { return *table_; }
  RegionStatus RegionOf(absl::string_view row, absl::string_view table = "t");

  // Changes a row in each region of "t", and checks its counter. These two are
  // for one thread at a time.
  absl::Status Write();
  // Compares all of "t" with what was acknowledged.
  absl::Status CheckData() const;

  // The tables with their families, cuts and, but for "t", numbers of rows,
  // such as "t(f,m)/h/p u(f)/h=4". Enables those that it shows as disabled.
  absl::StatusOr<std::string> Shape();

 private:
  absl::Status SetUp();
  absl::Status WriteRow(const std::string& row);
  absl::StatusOr<std::string> ShapeOf(const std::string& table);

  LocalCluster cluster_;
  std::optional<Table> table_;
  int rounds_ = 0;
  std::map<std::string, int64_t> counters_;    // By row.
  std::map<std::string, std::string> values_;  // By "row qualifier".
};

}  // namespace stoa::test
