#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <set>
#include <string>

#include "stoa/timeline.h"
#include "tests/local_cluster/local_cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {

// A cluster with the table "t" of one region, whose families are "a" and "b",
// the second with MOB files. No region moves unasked.
class ReplicaTest : public testing::Test {
 protected:
  explicit ReplicaTest(LocalClusterOptions options = {}, int replicas = 3);

  // Sets the column "n" of both families in one write.
  absl::Status Write(const std::string& row, int64_t number) const;
  // The number that both columns hold, or 0 for no row.
  static int64_t NumberIn(const std::optional<Row>& row);

  TimelineReader Replica(int replica) const {
    return TimelineReader(table_, {.replica = replica});
  }
  [[nodiscard]] bool ComesToShow(int replica, const std::string& row,
                                 int64_t number) const;

  Admin& admin() const { return cluster_.admin(); }
  RegionStatus Region(size_t index = 0) const;
  std::string ServerOf(int replica) const;
  void SetReplicas(int replicas) const;

  // The secondaries on these servers, and no others, hear nothing more from
  // their primaries.
  void CutOff(std::set<std::string> servers);

  // Waits for health, and until each region has that many secondaries, on
  // different servers, and the servers have those and no others.
  void ExpectSecondaries(size_t count);
  testing::AssertionResult HasSecondaries(size_t count);

  LocalCluster cluster_;
  const Table table_;
};

}  // namespace stoa::test
