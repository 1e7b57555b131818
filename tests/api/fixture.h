#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/fs/simulated_file_system.h"
#include "db/node/local_node.h"
#include "stoa/database.h"
#include "tests/api/faulty_transport.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Strings = std::vector<std::string>;

// A whole database on a simulated disk, with a clock that stands still. It
// starts at the first use, so a test can change `options_` before that.
class DatabaseTest : public testing::Test {
 protected:
  static constexpr Timestamp kStart = 1'800'000'000'000;

  DatabaseTest();
  ~DatabaseTest() override;

  const Database& db();
  Admin& admin() { return db().admin(); }

  // Makes the table "t", which the methods below work on.
  void Create(std::vector<FamilySchema> families = {{"f"}, {"g"}},
              Strings split_keys = {});
  // Embedded. Valid until the database stops.
  const Table& table();
  // The same table behind `network_`. It outlasts restarts.
  const Table& remote();

  // These fail the test on an error.
  void Apply(RowMutation mutation);
  void Flush();
  void Compact(Compaction kind = Compaction::kMajor);

  // Returns the status of the node's last flush.
  absl::Status Stop();
  void Restart();
  void CutPowerAndRestart();
  // Starts afresh with an empty disk.
  void ReplaceDisk(uint64_t seed);

  // As "f:a=1 g:b=2"; when several versions are asked for, as "f:a@7=1".
  std::string Read(std::string row, CellSpec cells = {});
  std::optional<int64_t> Counter(std::string row, absl::string_view qualifier);
  // The key of each item, and each cell as "row/f:a=1".
  Strings Keys(ScanSpec spec = {});
  Strings Cells(ScanSpec spec = {});
  ScanMetrics MetricsOf(ScanSpec spec);

  // Sums one family over the regions.
  StoreStatus Store(absl::string_view family = "f");
  // The paths in the table's folders that end in `suffix`.
  Strings FilesOnDisk(absl::string_view suffix);
  Strings FilesOnDisk(const TableStatus& table, absl::string_view suffix);

  // Runs `check` now, and after each step that must not change an answer.
  void AtEveryStage(absl::FunctionRef<void()> check);

  std::unique_ptr<SimulatedDisk> disk_ = std::make_unique<SimulatedDisk>();
  ManualClock clock_{kStart};
  NodeOptions options_;
  const std::shared_ptr<FaultyTransport> network_ =
      std::make_shared<FaultyTransport>();

 private:
  std::shared_ptr<LocalNode> node_;
  std::optional<Database> db_;
  std::optional<Table> table_;
  std::optional<Table> remote_;
};

inline RowMutation Put(std::string row, std::string value = "v",
                       Timestamp timestamp = kLatest) {
  return RowMutation(std::move(row)).Set("f", "q", std::move(value), timestamp);
}

// Keys that sort as their numbers do.
std::string Key(int number);
// Bytes that follow from the seed, and do not compress.
std::string Noise(size_t bytes, int seed);

Strings KeysOf(RowStream&& stream);
Strings CellsOf(RowStream&& stream);

}  // namespace stoa::test
