#include "tests/simulation/model.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace stoa::simulation {
namespace {

Puts After(const std::vector<Effect>& effects, Puts row) {
  for (const Effect& effect : effects) Apply(effect, row);
  return row;
}

bool Selects(const ScanSpec& spec, const std::string& row) {
  return row >= spec.start && (spec.stop.empty() || row < spec.stop) &&
         row.starts_with(spec.prefix);
}

bool Selects(const ScanSpec& spec, const Put& put) {
  const auto names_it = [&](const Column& column) {
    return column.family == put.family &&
           (!column.qualifier || column.qualifier == put.qualifier);
  };
  return spec.time.from <= put.timestamp && put.timestamp < spec.time.to &&
         (spec.columns.empty() || std::ranges::any_of(spec.columns, names_it));
}

void DropEmpty(Results& rows) {
  std::erase_if(rows, [](const ResultRow& row) { return row.cells.empty(); });
}

}  // namespace

void ModelRow::Record(const std::vector<Effect>& effects, Fate fate) {
  history.insert(history.end(), effects.begin(), effects.end());
  std::set<Puts> others;
  if (fate.durability != Durability::kFsyncWal ||
      (!fate.acknowledged && !if_crashed.empty())) {
    others = if_crashed;
    others.insert(puts);
  }
  for (const Puts& other : if_crashed) others.insert(After(effects, other));
  if (!fate.acknowledged) if_not_landed = puts;
  puts = After(effects, puts);
  others.erase(puts);
  if_crashed = std::move(others);
}

std::string FirstRowFrom(const std::string& start) {
  return start.empty() ? std::string(1, '\0') : start;
}

ModelTable::ModelTable(TableSchema table,
                       const std::set<std::string>& split_keys)
    : schema(std::move(table)), regions{{"", {}}} {
  std::ranges::sort(schema.families, {}, &FamilySchema::name);
  for (const std::string& key : split_keys) regions[key] = {};
}

ModelRegion& ModelTable::RegionOf(const std::string& row) {
  return std::prev(regions.upper_bound(row))->second;
}

absl::StatusOr<Results> ModelTable::Read(const Query& query,
                                         int64_t now_ms) const {
  const ScanSpec& spec = query.spec;
  if (!enabled) return absl::FailedPreconditionError("the table is disabled");
  for (const Column& column : spec.columns) {
    if (schema.FindFamily(column.family) == nullptr) {
      return absl::InvalidArgumentError("unknown family");
    }
  }

  Results results;
  for (const auto& [key, row] : rows) {
    if (!Selects(spec, key)) continue;
    Puts cells = Rules(schema, now_ms).Visible(row.puts);
    std::erase_if(cells, [&](const Put& put) { return !Selects(spec, put); });
    results.push_back({key, std::move(cells)});
  }
  if (spec.reverse) std::ranges::reverse(results);
  DropEmpty(results);
  if (query.sieve) query.sieve(results);
  DropEmpty(results);
  for (ResultRow& row : results) KeepVersions(spec.versions, row.cells);
  if (spec.limit > 0 && std::ssize(results) > spec.limit) {
    results.resize(spec.limit);
  }
  return results;
}

bool ModelTable::InDoubt() const {
  return std::ranges::any_of(rows, [](const auto& row) {
    return row.second.if_not_landed.has_value();
  });
}

bool ModelTable::AtRisk() const {
  return std::ranges::any_of(
      rows, [](const auto& row) { return !row.second.if_crashed.empty(); });
}

void ModelTable::Alter(const TableChange& change) {
  const auto remove = [&](const std::string& name) {
    std::erase_if(schema.families,
                  [&](const FamilySchema& old) { return old.name == name; });
  };
  for (const std::string& name : change.drop_families) {
    remove(name);
    for (auto& [key, row] : rows) {
      row.Record({Erase{name}}, {});
      std::erase_if(row.history, [&](const Effect& effect) {
        return std::visit([&](const auto& e) { return e.family == name; },
                          effect);
      });
    }
  }
  for (const FamilySchema& family : change.replace_families) {
    remove(family.name);
    schema.families.push_back(family);
  }
  for (const FamilySchema& family : change.add_families) {
    schema.families.push_back(family);
  }
  std::ranges::sort(schema.families, {}, &FamilySchema::name);
  for (const auto& [name, value] : change.attributes) {
    schema.Set(name, value).IgnoreError();
  }
}

void ModelTable::Truncate() {
  rows.clear();
  for (auto& [start, region] : regions) region = {};
  enabled = true;
}

void ModelTable::Reshape(const std::set<std::string>& starts) {
  std::map<std::string, ModelRegion> next;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const auto stop = std::next(start);
    const auto end =
        stop == starts.end() ? regions.end() : regions.lower_bound(*stop);
    ModelRegion& region = next[*start];
    for (auto old = std::prev(regions.upper_bound(*start)); old != end; ++old) {
      region.last_stamp = std::max(region.last_stamp, old->second.last_stamp);
      if (old->second.unsure_row) region.unsure_row = FirstRowFrom(*start);
    }
  }
  regions = std::move(next);
  layout = Layout::kKnown;
}

void ModelTable::MarkDurable() {
  for (auto& [key, row] : rows) row.if_crashed.clear();
  survives_kill = true;
}

}  // namespace stoa::simulation
