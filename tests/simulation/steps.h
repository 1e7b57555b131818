#pragma once

// The steps of a history. Each makes random calls to the database and holds the
// answers against the model. An error is a disagreement, and ends the history.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tests/simulation/results.h"
#include "tests/simulation/world.h"

namespace stoa::simulation {

// How long the database may take to heal, or to tidy up.
inline constexpr absl::Duration kPatience = absl::Seconds(30);

// history.cc
// Runs a whole history on a new database.
absl::Status RunHistory(World& world);

// write_steps.cc
absl::Status WriteRow(World& world);
absl::Status WriteBatch(World& world);
absl::Status MoveClock(World& world);
// For other steps: one batch, at the given level.
absl::Status Send(World& world, ModelTable& table,
                  const std::vector<Write>& writes,
                  Durability durability = Durability::kFsyncWal);
// Whether the rules say what the row holds after this write, come what may.
bool StaysDecidable(const ModelTable& table, const RowMutation& mutation);
// Checks the answer to a write, and makes that write in the model.
absl::Status Absorb(World& world, ModelTable& table, const Write& write,
                    Durability durability, const Answer& answer);

// race_steps.cc
// Several threads write and read one row.
absl::Status RaceOnOneRow(World& world);

// raw_steps.cc
absl::Status ScanRaw(World& world);
absl::Status WriteAndScanRaw(World& world);

// read_steps.cc
absl::Status GetRows(World& world);
absl::Status ScanRows(World& world);
absl::Status SampleRows(World& world);
absl::Status AggregateRows(World& world);
absl::Status HoldScan(World& world);
absl::Status AdvanceHeldScan(World& world);

// admin_steps.cc
absl::Status CreateTable(World& world);
absl::Status AlterTable(World& world);
absl::Status ToggleTable(World& world);
absl::Status TruncateTable(World& world);
absl::Status DropTable(World& world);
absl::Status DropNamespace(World& world);
absl::Status FlushTable(World& world);
absl::Status CompactTable(World& world);
// Writes and reads while another thread flushes and compacts.
absl::Status RaceWithCompaction(World& world);

// region_steps.cc
absl::Status SplitAtKey(World& world);
absl::Status SplitInTheMiddle(World& world);
absl::Status MergeRegions(World& world);
// Writes and reads while another thread splits and merges.
absl::Status RaceWithSplits(World& world);
// The same while the master does so by size. Ends with a restart or a crash.
absl::Status ResizeRegions(World& world);
// Asks for the table's regions, unless the model knows them.
absl::Status LearnRegions(World& world, ModelTable& table);

// failure_steps.cc
// Starts the node, perhaps after starts that fail, and settles what it holds.
absl::Status Boot(World& world);
absl::Status Reopen(World& world);
absl::Status Crash(World& world);
// Between these two the disk fails, fills up or is about to lose power.
void StartTrouble(World& world);
absl::Status EndTrouble(World& world);

// audit.cc
// Reads the whole database, which must be healthy, and so decides all that the
// model had left open.
absl::Status Settle(World& world, bool after_crash);
// The same reading of one table, which decides nothing.
absl::Status CheckTable(World& world, const ModelTable& table);
// What a major compaction must leave.
absl::Status CheckCompacted(World& world, const ModelTable& table);

// leaks.cc
// Waits until the disk holds no file that the database does not use.
absl::Status CheckNoLeaks(World& world);

}  // namespace stoa::simulation
