#pragma once

#include <string>
#include <utility>
#include <vector>

#include "db/client/connect.h"
#include "db/fs/simulated_file_system.h"
#include "db/node/local_node.h"
#include "stoa/database.h"
#include "tests/support/status.h"

namespace stoa::test {

// The one table of a database on a simulated disk.
class LocalTable {
 public:
  explicit LocalTable(std::vector<FamilySchema> families,
                      std::vector<std::string> split_keys = {})
      : database_(
            Connect(Must(LocalNode::Start({.fs = SimulatedDisk().Mount()})))),
        table_(Create(std::move(families), std::move(split_keys))) {}

  const Table* operator->() const { return &table_; }
  void Flush() const { STOA_ASSERT_OK(database_.admin().Flush("t")); }

 private:
  Table Create(std::vector<FamilySchema> families,
               std::vector<std::string> split_keys) const {
    STOA_EXPECT_OK(database_.admin().CreateTable({"t", std::move(families)},
                                                 std::move(split_keys)));
    return Must(database_.OpenTable("t"));
  }

  Database database_;
  Table table_;
};

}  // namespace stoa::test
