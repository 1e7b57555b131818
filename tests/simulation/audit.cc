#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/functional/function_ref.h"
#include "stoa/status.h"
#include "tests/simulation/results.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"
#include "tests/support/eventually.h"

namespace stoa::simulation {
namespace {

// For each row, the states that the model allows and that reading confirms.
using Readings = std::map<std::string, std::set<Puts>>;

// A repaired disk takes a moment to be noticed.
absl::Status Await(absl::FunctionRef<absl::Status()> attempt) {
  absl::Status status;
  const auto answered = [&] {
    status = attempt();
    return !IsDiskError(status);
  };
  return test::Eventually(answered, kPatience)
             ? status
             : WithContext(status, "it never healed");
}

// Returns once each region is taking writes. Even one that changes nothing is
// answered only after those before it have landed.
absl::Status AwaitRegions(World& world, ModelTable& table) {
  const std::string& family = table.schema.families[0].name;
  for (const auto& [start, unused] : table.regions) {
    const std::string row = FirstRowFrom(start);
    ModelRegion& region = table.RegionOf(row);
    if (world.now_ms() > region.last_stamp) region = {world.now_ms(), row};
    STOA_RETURN_IF_ERROR(Await([&] {
      return world.Handle(table)
          .Mutate(
              RowMutation(row).IfPresent(family, kUnusedQualifier).DeleteRow())
          .status();
    }));
  }
  return absl::OkStatus();
}

absl::StatusOr<Readings> ReadTable(World& world, const ModelTable& table,
                                   bool after_crash) {
  Results rows;
  STOA_RETURN_IF_ERROR(RowCollector(world.Handle(table),
                                    {.versions = kAllVersions},
                                    world.ReadOptions())
                           .ReadAll(rows));
  std::map<std::string, Puts> found;
  for (ResultRow& row : rows) {
    if (!table.rows.contains(row.key)) {
      return Mismatch("nobody wrote %s to %s", Text(row), table.schema.name);
    }
    found[row.key] = std::move(row.cells);
  }

  const Rules rules(table.schema, world.now_ms());
  Readings readings;
  for (const auto& [key, row] : table.rows) {
    std::set<Puts>& states = readings[key];
    if (after_crash) states = row.if_crashed;
    if (row.if_not_landed) states.insert(*row.if_not_landed);
    states.insert(row.puts);
    const Puts& got = found[key];
    const size_t others = std::erase_if(states,
                                        [&](const Puts& state) {
                                          return rules.Visible(state) != got;
                                        }) -
                          1;
    if (!states.empty()) continue;
    return Mismatch(
        "row %s of %s\ngot      %s\nexpected %s\nor %d other states",
        Quote(key), table.schema.name, Text(got), Text(rules.Visible(row.puts)),
        others);
  }
  return readings;
}

absl::Status SettleRows(World& world, ModelTable& table, bool after_crash) {
  STOA_RETURN_IF_ERROR(AwaitRegions(world, table));
  STOA_ASSIGN_OR_RETURN(const Readings readings,
                        ReadTable(world, table, after_crash));
  std::vector<Write> wipes;
  for (const auto& [key, states] : readings) {
    ModelRow& row = table.rows[key];
    row.puts = *states.begin();
    row.if_not_landed.reset();
    // They differ in versions that are hidden now, but need not stay so.
    if (states.size() > 1) {
      wipes.push_back({RowMutation(key).DeleteRow(kLatest - 1)});
    }
  }
  if (after_crash) table.MarkDurable();
  world.Changed(table);
  return Send(world, table, wipes);
}

absl::Status CompareTable(Admin& admin, const ModelTable& table) {
  STOA_ASSIGN_OR_RETURN(const TableStatus status,
                        admin.DescribeTable(table.schema.name));
  const auto same_start = [](const RegionStatus& region, const auto& modelled) {
    return region.range.start == modelled.first;
  };
  if (status.schema == table.schema && status.enabled == table.enabled &&
      std::ranges::equal(status.regions, table.regions, same_start)) {
    return absl::OkStatus();
  }
  return Mismatch(
      "got      enabled=%d, %d regions, %s\n"
      "expected enabled=%d, %d regions, %s",
      status.enabled, status.regions.size(), Text(status.schema), table.enabled,
      table.regions.size(), Text(table.schema));
}

absl::Status CompareCatalog(Admin& admin, const Model& model) {
  STOA_ASSIGN_OR_RETURN(std::vector<std::string> namespaces,
                        admin.ListNamespaces());
  std::erase(namespaces, "default");
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> tables,
                        admin.ListTables());
  if (!std::ranges::equal(namespaces, model.namespaces) ||
      tables.size() != model.tables.size()) {
    return Mismatch("got %d namespaces and %d tables, expected %d and %d",
                    namespaces.size(), tables.size(), model.namespaces.size(),
                    model.tables.size());
  }
  for (const auto& [name, table] : model.tables) {
    STOA_RETURN_IF_ERROR(CompareTable(admin, table));
  }
  return absl::OkStatus();
}

// Returns once the master is taking changes, so that none is left pending.
absl::Status AwaitMaster(Admin& admin) {
  constexpr char kScratch[] = "scratch";
  return Await([&] {
    absl::Status status = admin.CreateNamespace(kScratch);
    if (!status.ok() && !absl::IsAlreadyExists(status)) return status;
    return admin.DropNamespace(kScratch);
  });
}

absl::Status SettleTable(World& world, ModelTable& table, bool after_crash) {
  Admin& admin = world.machine.admin();
  const std::string& name = table.schema.name;
  STOA_RETURN_IF_ERROR(Await([&] { return world.machine.OpenTable(name); }));
  if (table.AtRisk()) table.enabled = true;
  // This also waits for the regions to take up a change that had failed.
  STOA_RETURN_IF_ERROR(Await([&] {
    return table.enabled ? admin.EnableTable(name) : admin.DisableTable(name);
  }));
  if (!table.enabled) return absl::OkStatus();
  return SettleRows(world, table, after_crash);
}

// A failed truncation leaves all rows or none. Another one makes it certain.
absl::Status SettleTruncation(World& world, ModelTable& table,
                              ModelTable untouched, bool after_crash) {
  if (!SettleTable(world, table, after_crash).ok()) {
    STOA_RETURN_IF_ERROR(SettleTable(world, untouched, after_crash));
  }
  world.Tell("truncate %s again", table.schema.name);
  STOA_RETURN_IF_ERROR(world.machine.admin().TruncateTable(table.schema.name));
  table.Truncate();
  table.truncating = false;
  world.Changed(table);
  return absl::OkStatus();
}

}  // namespace

absl::Status Settle(World& world, bool after_crash) {
  world.Tell("settle");
  const auto idle = [&] {
    return world.machine.link().writes_in_flight() == 0;
  };
  if (!test::Eventually(idle, kPatience))
    return Mismatch("a write never ended");
  Admin& admin = world.machine.admin();
  STOA_RETURN_IF_ERROR(AwaitMaster(admin));
  for (auto& [name, table] : world.model.tables) {
    STOA_RETURN_IF_ERROR(LearnRegions(world, table));
  }
  const std::optional<Model> before = std::exchange(world.if_not_changed, {});
  if (before && !CompareCatalog(admin, world.model).ok()) {
    world.Tell("  the schema change had no effect");
    world.model = *before;
  }
  STOA_RETURN_IF_ERROR(CompareCatalog(admin, world.model));
  for (auto& [name, table] : world.model.tables) {
    STOA_RETURN_IF_ERROR(table.truncating
                             ? SettleTruncation(world, table,
                                                before->tables.at(name),
                                                after_crash)
                             : SettleTable(world, table, after_crash));
  }
  return absl::OkStatus();
}

absl::Status CheckTable(World& world, const ModelTable& table) {
  if (!table.enabled) return absl::OkStatus();
  world.Tell("read all of %s", table.schema.name);
  const absl::Status status =
      ReadTable(world, table, /*after_crash=*/false).status();
  return world.ExcusesRead(status) ? absl::OkStatus() : status;
}

absl::Status CheckCompacted(World& world, const ModelTable& table) {
  STOA_ASSIGN_OR_RETURN(const TableStatus status,
                        world.machine.admin().DescribeTable(table.schema.name));
  for (const RegionStatus& region : status.regions) {
    for (const StoreStatus& store : region.stores) {
      if (store.files <= 1) continue;
      return Mismatch("family %s still has %d files", store.family,
                      store.files);
    }
  }

  Results stored;
  STOA_RETURN_IF_ERROR(RowCollector(world.Handle(table),
                                    {.versions = kAllVersions, .raw = true}, {})
                           .ReadAll(stored));
  const Rules rules(table.schema, world.now_ms());
  for (const ResultRow& row : stored) {
    const Puts& puts = table.rows.at(row.key).puts;
    // Versions behind one with a TTL of its own may yet show.
    const auto has_ttl = [](const Put& put) { return put.ttl_ms > 0; };
    if (std::ranges::any_of(puts, has_ttl)) continue;
    STOA_RETURN_IF_ERROR(WithContext(
        CompareRows({row}, {{row.key, rules.Visible(puts)}}), "raw scan"));
  }
  return absl::OkStatus();
}

}  // namespace stoa::simulation
