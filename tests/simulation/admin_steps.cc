#include <algorithm>
#include <atomic>
#include <map>
#include <thread>
#include <utility>

#include "absl/functional/function_ref.h"
#include "stoa/status.h"
#include "tests/simulation/results.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {
namespace {

constexpr char kNamespace[] = "ns";
constexpr char kTableInNamespace[] = "ns:t";

// A write whose outcome is unknown could land on either side of a change.
bool MayChangeSchema(const World& world) {
  return std::ranges::none_of(world.model.tables, [](const auto& table) {
    return table.second.InDoubt();
  });
}

// Takes in the answer to a schema change that should work.
absl::Status Conclude(World& world, const absl::Status& answer,
                      absl::FunctionRef<void()> change_model) {
  if (world.ExcusesWrite(answer)) {
    world.Tell("  %s", answer.ToString());
    world.if_not_changed = world.model;
  } else {
    STOA_RETURN_IF_ERROR(answer);
  }
  change_model();
  for (const auto& [name, table] : world.model.tables) world.Changed(table);
  return absl::OkStatus();
}

absl::Status ExpectRefusal(const World& world, const absl::Status& answer,
                           const absl::Status& expected) {
  if (world.ExcusesWrite(answer)) return absl::OkStatus();
  return CompareCodes(answer, expected);
}

// Takes in the answer to a flush, or to a compaction, which begins with one.
absl::Status ConcludeFlush(World& world, ModelTable& table,
                           const absl::Status& answer) {
  if (!answer.ok()) world.Tell("  %s", answer.ToString());
  if (world.ExcusesWrite(answer)) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(answer);
  if (!table.InDoubt()) table.MarkDurable();
  return absl::OkStatus();
}

bool KeepsMore(const FamilySchema& next, const FamilySchema& old) {
  return next.max_versions > old.max_versions ||
         next.min_versions > old.min_versions || next.ttl > old.ttl;
}

// Wider limits bring back the hidden versions that no compaction has dropped
// yet. Deleting those first leaves nothing to chance.
absl::Status DeleteHiddenVersions(World& world, ModelTable& table,
                                  const std::string& family) {
  if (table.AtRisk()) {
    world.Tell("flush %s", table.schema.name);
    STOA_RETURN_IF_ERROR(ConcludeFlush(
        world, table, world.machine.admin().Flush(table.schema.name)));
  }
  std::vector<Write> writes;
  for (const auto& [key, row] : table.rows) {
    std::map<std::string, Timestamp> hidden_up_to;
    const Puts visible = Rules(table.schema, world.now_ms()).Visible(row.puts);
    for (const Put& put : row.puts) {
      const auto not_above = [&](const Put& cell) {
        return cell.SameColumn(put) && cell.timestamp <= put.timestamp;
      };
      if (put.family != family || std::ranges::any_of(visible, not_above)) {
        continue;
      }
      Timestamp& up_to = hidden_up_to[put.qualifier];
      up_to = std::max(up_to, put.timestamp);
    }
    if (hidden_up_to.empty()) continue;
    RowMutation& mutation = writes.emplace_back(RowMutation(key)).mutation;
    for (const auto& [qualifier, up_to] : hidden_up_to) {
      mutation.DeleteColumn(family, qualifier, up_to);
    }
  }
  return Send(world, table, writes);
}

absl::StatusOr<TableChange> NewChange(World& world, ModelTable& table) {
  TableChange change;
  if (world.random.OneIn(3)) {
    change.attributes = world.generator.NewTable("").ToAttributes();
  }
  FamilySchema family = world.generator.NewFamily(world.generator.FamilyName());
  const FamilySchema* const old = table.schema.FindFamily(family.name);
  if (old == nullptr) {
    change.add_families = {family};
    return change;
  }
  if (table.schema.families.size() > 1 && world.random.OneIn(3)) {
    change.drop_families = {family.name};
    return change;
  }
  if (KeepsMore(family, *old)) {
    if (table.enabled && world.trouble == Trouble::kNone) {
      STOA_RETURN_IF_ERROR(DeleteHiddenVersions(world, table, family.name));
    } else {
      family.max_versions = old->max_versions;
      family.min_versions = old->min_versions;
      family.ttl = old->ttl;
    }
  }
  change.replace_families = {family};
  return change;
}

}  // namespace

absl::Status CreateTable(World& world) {
  if (!MayChangeSchema(world)) return absl::OkStatus();
  Model& model = world.model;
  Admin& admin = world.machine.admin();
  const TableSchema schema = world.generator.NewTable(
      world.random.Pick({"t", "t2", kTableInNamespace}));
  if (schema.name.starts_with(kNamespace) && model.namespaces.empty()) {
    world.Tell("create namespace");
    return Conclude(world, admin.CreateNamespace(kNamespace),
                    [&] { model.namespaces.insert(kNamespace); });
  }

  const std::set<std::string> splits = world.generator.SplitKeys();
  world.Tell("create %s", Text(schema));
  for (const std::string& key : splits) world.Tell("  split %s", Quote(key));
  const absl::Status answer =
      admin.CreateTable(schema, {splits.rbegin(), splits.rend()});
  if (model.tables.contains(schema.name)) {
    return ExpectRefusal(world, answer, absl::AlreadyExistsError(""));
  }
  STOA_RETURN_IF_ERROR(Conclude(world, answer, [&] {
    model.tables.try_emplace(schema.name, schema, splits);
  }));
  // In trouble, a schema change is the last step, and Settle opens the table.
  if (world.trouble != Trouble::kNone) return absl::OkStatus();
  return world.machine.OpenTable(schema.name);
}

absl::Status AlterTable(World& world) {
  if (!MayChangeSchema(world)) return absl::OkStatus();
  ModelTable& table = world.PickTable();
  STOA_ASSIGN_OR_RETURN(const TableChange change, NewChange(world, table));
  world.Tell("alter %s %s", table.schema.name, Text(change));
  if (!change.drop_families.empty()) world.DisturbScans();
  return Conclude(world,
                  world.machine.admin().AlterTable(table.schema.name, change),
                  [&] { table.Alter(change); });
}

absl::Status ToggleTable(World& world) {
  if (!MayChangeSchema(world)) return absl::OkStatus();
  ModelTable& table = world.PickTable();
  const std::string& name = table.schema.name;
  Admin& admin = world.machine.admin();
  // Little can be done with a disabled table, so few stay that way.
  if (!table.enabled || world.random.OneIn(2)) {
    world.Tell("enable %s", name);
    return Conclude(world, admin.EnableTable(name),
                    [&] { table.enabled = true; });
  }
  world.Tell("disable %s", name);
  world.DisturbScans();
  const absl::Status answer = admin.DisableTable(name);
  if (answer.ok()) table.MarkDurable();
  STOA_RETURN_IF_ERROR(Conclude(world, answer, [&] { table.enabled = false; }));
  if (world.trouble != Trouble::kNone || world.random.OneIn(6)) {
    return absl::OkStatus();
  }
  world.Tell("enable %s", name);
  return Conclude(world, admin.EnableTable(name),
                  [&] { table.enabled = true; });
}

absl::Status TruncateTable(World& world) {
  if (!MayChangeSchema(world)) return absl::OkStatus();
  ModelTable& table = world.PickTable();
  world.Tell("truncate %s", table.schema.name);
  world.DisturbScans();
  const absl::Status answer =
      world.machine.admin().TruncateTable(table.schema.name);
  table.truncating = !answer.ok();
  return Conclude(world, answer, [&] { table.Truncate(); });
}

absl::Status DropTable(World& world) {
  if (!MayChangeSchema(world) || world.model.tables.size() == 1) {
    return absl::OkStatus();
  }
  const std::string name = world.PickTable().schema.name;
  world.Tell("drop %s", name);
  std::erase_if(world.held_scans,
                [&](const HeldScan& scan) { return scan.table() == name; });
  STOA_RETURN_IF_ERROR(Conclude(world, world.machine.admin().DropTable(name),
                                [&] { world.model.tables.erase(name); }));
  if (world.trouble != Trouble::kNone) return absl::OkStatus();
  return CompareCodes(world.machine.table(name).Get("a").status(),
                      absl::NotFoundError(""));
}

absl::Status DropNamespace(World& world) {
  if (!MayChangeSchema(world)) return absl::OkStatus();
  world.Tell("drop namespace");
  const absl::Status answer = world.machine.admin().DropNamespace(kNamespace);
  if (world.model.namespaces.empty()) {
    return ExpectRefusal(world, answer, absl::NotFoundError(""));
  }
  if (world.model.tables.contains(kTableInNamespace)) {
    return ExpectRefusal(world, answer, absl::FailedPreconditionError(""));
  }
  return Conclude(world, answer, [&] { world.model.namespaces.clear(); });
}

absl::Status FlushTable(World& world) {
  ModelTable& table = world.PickTable();
  if (!table.enabled) return absl::OkStatus();
  world.Tell("flush %s", table.schema.name);
  return ConcludeFlush(world, table,
                       world.machine.admin().Flush(table.schema.name));
}

absl::Status CompactTable(World& world) {
  ModelTable& table = world.PickTable();
  if (!table.enabled) return absl::OkStatus();
  const bool major = world.random.OneIn(3);
  world.Tell("compact %s %s", table.schema.name, major ? "major" : "minor");
  const absl::Status answer = world.machine.admin().Compact(
      table.schema.name, major ? Compaction::kMajor : Compaction::kMinor);
  STOA_RETURN_IF_ERROR(ConcludeFlush(world, table, answer));
  if (major && world.trouble == Trouble::kNone) {
    STOA_RETURN_IF_ERROR(CheckCompacted(world, table));
  }
  return CheckTable(world, table);
}

absl::Status RaceWithCompaction(World& world) {
  const ModelTable& table = world.PickTable();
  if (!table.enabled) return absl::OkStatus();
  const Compaction kind =
      world.random.Pick({Compaction::kMinor, Compaction::kMajor});
  world.Tell("compact %s again and again", table.schema.name);
  std::atomic<bool> racing = true;
  absl::Status compacted;
  std::thread compactor([&] {
    while (racing && compacted.ok()) {
      compacted = world.machine.admin().Compact(table.schema.name, kind);
    }
  });
  absl::Status status;
  for (int steps = 15; steps > 0 && status.ok(); --steps) {
    status =
        world.random.Pick({WriteRow, WriteRow, WriteBatch, MoveClock, GetRows,
                           ScanRows, HoldScan, AdvanceHeldScan})(world);
  }
  racing = false;
  compactor.join();
  world.Tell("stop compacting");
  if (!world.ExcusesWrite(compacted)) status.Update(compacted);
  return status;
}

}  // namespace stoa::simulation
