// Splits and merges change no answer. The model follows the regions only for
// their timestamps and for a scan's metrics.

#include <algorithm>
#include <atomic>
#include <iterator>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "stoa/status.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"
#include "tests/support/eventually.h"

namespace stoa::simulation {
namespace {

using Starts = std::set<std::string>;

Starts StartsOf(const ModelTable& table) {
  Starts starts;
  for (const auto& [start, unused] : table.regions) starts.insert(start);
  return starts;
}

// Takes in the answer to a call that should leave these regions.
absl::Status Conclude(World& world, ModelTable& table,
                      const absl::Status& answer, const Starts& starts) {
  if (world.ExcusesWrite(answer)) {
    world.Tell("  %s", answer.ToString());
    table.layout = Layout::kUnknown;
    return absl::OkStatus();
  }
  STOA_RETURN_IF_ERROR(answer);
  table.Reshape(starts);
  return CheckTable(world, table);
}

// Joins the region with this index, or the last but one, and the next.
absl::Status MergeAt(Admin& admin, const std::string& name, size_t index) {
  STOA_ASSIGN_OR_RETURN(const TableStatus status, admin.DescribeTable(name));
  if (status.regions.size() == 1) return absl::OkStatus();
  index = std::min(index, status.regions.size() - 2);
  return admin.Merge(name, status.regions[index + 1].id,
                     status.regions[index].id);
}

// Whether some region has two rows that a read would show.
bool CanSplit(const World& world, const ModelTable& table) {
  const Results rows = table.Read({}, world.now_ms()).value_or(Results());
  const auto together = [&](const ResultRow& a, const ResultRow& b) {
    return table.regions.upper_bound(a.key) == table.regions.upper_bound(b.key);
  };
  return std::ranges::adjacent_find(rows, together) != rows.end();
}

// A region that closes on a failing disk may stay closed until it is repaired.
void ExpectOutage(World& world) {
  if (world.trouble == Trouble::kNone) return;
  world.trouble = Trouble::kAll;
  world.DisturbScans();
}

// While the clock is behind, a write's timestamp depends on its region.
bool MayRace(const World& world, const ModelTable& table) {
  return table.enabled &&
         std::ranges::all_of(table.regions, [&](const auto& region) {
           return region.second.last_stamp <= world.now_ms();
         });
}

absl::Status UseTables(World& world) {
  for (int steps = 15; steps > 0; --steps) {
    STOA_RETURN_IF_ERROR(world.random.Pick(
        {WriteRow, WriteRow, WriteBatch, RaceOnOneRow, GetRows, ScanRows,
         AggregateRows, HoldScan, AdvanceHeldScan})(world));
  }
  return absl::OkStatus();
}

absl::Status SetSizes(World& world, ModelTable& table,
                      const TableSchema& schema) {
  const TableChange change{.attributes = schema.ToAttributes()};
  world.Tell("alter %s %s", schema.name, Text(change));
  table.Alter(change);
  return world.machine.admin().AlterTable(schema.name, change);
}

}  // namespace

absl::Status SplitAtKey(World& world) {
  ModelTable& table = world.PickTable();
  const std::string key = world.generator.Bound();
  if (!table.enabled || key.empty()) return absl::OkStatus();
  world.Tell("split %s at %s", table.schema.name, Quote(key));
  ExpectOutage(world);
  const absl::Status answer =
      world.machine.admin().Split(table.schema.name, key);
  Starts starts = StartsOf(table);
  if (!starts.insert(key).second && !world.ExcusesWrite(answer)) {
    return CompareCodes(answer, absl::AlreadyExistsError(""));
  }
  return Conclude(world, table, answer, starts);
}

absl::Status SplitInTheMiddle(World& world) {
  ModelTable& table = world.PickTable();
  if (!table.enabled) return absl::OkStatus();
  world.Tell("split %s in the middle", table.schema.name);
  ExpectOutage(world);
  const absl::Status answer =
      world.machine.admin().Split(table.schema.name, "");
  if (!world.ExcusesWrite(answer)) STOA_RETURN_IF_ERROR(answer);
  table.layout = Layout::kUnknown;
  if (world.trouble != Trouble::kNone) return absl::OkStatus();

  const Starts before = StartsOf(table);
  const size_t fewest = before.size() + (CanSplit(world, table) ? 1 : 0);
  STOA_RETURN_IF_ERROR(LearnRegions(world, table));
  const Starts after = StartsOf(table);
  if (after.size() < fewest || after.size() > 2 * before.size() ||
      !std::ranges::includes(after, before)) {
    return Mismatch("%d regions became %d", before.size(), after.size());
  }
  return CheckTable(world, table);
}

absl::Status MergeRegions(World& world) {
  ModelTable& table = world.PickTable();
  if (!table.enabled || table.regions.size() == 1) return absl::OkStatus();
  Starts starts = StartsOf(table);
  const int low = world.random.Below(std::ssize(starts) - 1);
  const auto border = std::next(starts.begin(), low + 1);
  world.Tell("merge %s at %s", table.schema.name, Quote(*border));
  starts.erase(border);
  ExpectOutage(world);
  return Conclude(world, table,
                  MergeAt(world.machine.admin(), table.schema.name, low),
                  starts);
}

absl::Status RaceWithSplits(World& world) {
  ModelTable& table = world.PickTable();
  if (!MayRace(world, table)) return absl::OkStatus();
  std::vector<std::string> keys(8);
  for (std::string& key : keys) key = world.generator.Bound();
  const std::string name = table.schema.name;
  world.Tell("split and merge %s again and again", name);
  ExpectOutage(world);
  table.layout = Layout::kChanging;

  std::atomic<bool> racing = true;
  absl::Status reshaped;
  std::thread reshaper([&, &admin = world.machine.admin()] {
    for (size_t i = 0; i < keys.size() && racing && reshaped.ok(); ++i) {
      const absl::Status split = admin.Split(name, keys[i]);
      if (!absl::IsAlreadyExists(split)) reshaped = split;
      if (reshaped.ok()) reshaped = MergeAt(admin, name, i % 3);
    }
  });
  absl::Status status = UseTables(world);
  racing = false;
  reshaper.join();
  world.Tell("stop splitting: %s", reshaped.ToString());
  if (!world.ExcusesWrite(reshaped)) status.Update(reshaped);
  if (!status.ok() || world.trouble != Trouble::kNone) return status;
  return LearnRegions(world, table);
}

absl::Status ResizeRegions(World& world) {
  ModelTable& table = world.PickTable();
  if (!MayRace(world, table)) return absl::OkStatus();
  Admin& admin = world.machine.admin();
  const TableSchema usual = table.schema;
  TableSchema eager = usual;
  const bool splits = table.regions.size() <= 3;
  if (splits) {
    if (!CanSplit(world, table)) return absl::OkStatus();
    eager.split_bytes = 1;
    STOA_RETURN_IF_ERROR(admin.Flush(usual.name));
  } else {
    eager.merge_bytes = 1 << 30;
  }
  table.layout = Layout::kChanging;
  STOA_RETURN_IF_ERROR(SetSizes(world, table, eager));
  STOA_RETURN_IF_ERROR(UseTables(world));
  const auto resized = [&] {
    const absl::StatusOr<TableStatus> status = admin.DescribeTable(usual.name);
    return status.ok() && status->regions.size() != table.regions.size();
  };
  if (!test::Eventually(resized, kPatience)) {
    return Mismatch("no region of %s was resized", usual.name);
  }
  STOA_RETURN_IF_ERROR(SetSizes(world, table, usual));
  // Nothing else makes sure that the master has stopped acting on the old
  // sizes.
  return world.random.Pick({Reopen, Crash})(world);
}

absl::Status LearnRegions(World& world, ModelTable& table) {
  if (table.layout == Layout::kKnown) return absl::OkStatus();
  STOA_ASSIGN_OR_RETURN(const TableStatus status,
                        world.machine.admin().DescribeTable(table.schema.name));
  Starts starts;
  for (const RegionStatus& region : status.regions) {
    world.Tell("  a region starts at %s", Quote(region.range.start));
    starts.insert(region.range.start);
  }
  // Any region may have taken a write, or a timestamp from one that did.
  if (table.layout == Layout::kChanging) {
    for (auto& [start, region] : table.regions) {
      region = {world.now_ms(), FirstRowFrom(start)};
    }
  }
  table.Reshape(starts);
  return absl::OkStatus();
}

}  // namespace stoa::simulation
