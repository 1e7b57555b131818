// What a raw scan shows depends on flushes and compactions, which run at any
// time. These steps check what holds regardless.

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "stoa/status.h"
#include "tests/simulation/results.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {
namespace {

struct RawCell {
  Put put;
  CellType type;

  auto Rank() const {
    return std::tuple(put.family, put.qualifier, -put.timestamp,
                      -static_cast<int>(type));
  }
};
using RawRows = std::map<std::string, std::vector<RawCell>>;

absl::StatusOr<RawRows> ReadRaw(World& world, const ModelTable& table,
                                ScanSpec spec) {
  spec.raw = true;
  spec.versions = kAllVersions;
  world.Tell("raw scan %s %s", table.schema.name, Text(spec));
  RawRows rows;
  std::string last;
  for (const auto& piece :
       world.Handle(table).Scan(spec, world.ReadOptions())) {
    STOA_RETURN_IF_ERROR(piece.status());
    const std::string key(piece->key());
    if (!last.empty() && (spec.reverse ? key > last : key < last)) {
      return Mismatch("the row %s came after %s", Quote(key), Quote(last));
    }
    last = key;
    const Puts puts = CellsOf(*piece);
    auto put = puts.begin();
    for (const Cell cell : *piece) rows[key].push_back({*put++, cell.type()});
  }
  return rows;
}

// Whether the effect is stored as this cell.
bool IsStoredAs(const Effect& effect, const RawCell& cell) {
  const Put& got = cell.put;
  if (const Put* put = std::get_if<Put>(&effect)) {
    return cell.type == CellType::kPut && put->SameColumn(got) &&
           put->timestamp == got.timestamp && put->value == got.value;
  }
  const auto& erase = std::get<Erase>(effect);
  if (erase.family.value_or(got.family) != got.family ||
      erase.qualifier.value_or("") != got.qualifier ||
      erase.to != got.timestamp || !got.value.empty()) {
    return false;
  }
  if (!erase.qualifier) return cell.type == CellType::kDeleteFamily;
  return (cell.type == CellType::kDeleteColumn && erase.from == 0) ||
         (cell.type == CellType::kDeleteVersion && erase.from == erase.to);
}

bool Shows(const std::vector<RawCell>& cells, const Effect& effect) {
  return std::ranges::any_of(cells, std::bind_front(IsStoredAs, effect));
}

absl::Status CheckWereWritten(const std::string& key,
                              const std::vector<RawCell>& cells,
                              const ModelTable& table) {
  if (!std::ranges::is_sorted(cells, {}, &RawCell::Rank)) {
    return Mismatch("the cells of %s are out of order", Quote(key));
  }
  const auto row = table.rows.find(key);
  for (const RawCell& cell : cells) {
    const auto made_it = [&](const Effect& effect) {
      return IsStoredAs(effect, cell);
    };
    if (row == table.rows.end() ||
        std::ranges::none_of(row->second.history, made_it)) {
      return Mismatch("nobody wrote %s of type %d to %s", Text(Puts{cell.put}),
                      static_cast<int>(cell.type), Quote(key));
    }
  }
  return absl::OkStatus();
}

}  // namespace

// It shows every visible cell, and in order only what has been written.
absl::Status ScanRaw(World& world) {
  const ModelTable& table = world.PickTable();
  if (!table.enabled || table.InDoubt()) return absl::OkStatus();
  ScanSpec spec = world.generator.NewScan(table).spec;
  spec.versions = kAllVersions;
  spec.limit = 0;
  const absl::StatusOr<Results> visible = table.Read({spec}, world.now_ms());
  if (!visible.ok()) return absl::OkStatus();
  absl::StatusOr<RawRows> rows = ReadRaw(world, table, spec);
  if (world.ExcusesRead(rows.status())) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(rows.status());

  for (const auto& [key, cells] : *rows) {
    STOA_RETURN_IF_ERROR(CheckWereWritten(key, cells, table));
  }
  for (const ResultRow& row : *visible) {
    for (const Put& put : row.cells) {
      if (Shows((*rows)[row.key], put)) continue;
      return Mismatch("%s lacks %s", Quote(row.key), Text(Puts{put}));
    }
  }
  return absl::OkStatus();
}

// It shows every put and marker since the last flush. These writes skip the
// log, so a quiet disk proves that there has been none.
absl::Status WriteAndScanRaw(World& world) {
  ModelTable& table = world.PickTable();
  if (!table.enabled || world.trouble != Trouble::kNone) {
    return absl::OkStatus();
  }
  const std::string key = world.generator.RowKey();
  const std::vector<Effect>& history = table.rows[key].history;
  const size_t earlier = history.size();
  const SimulatedDisk& disk = world.machine.disk();
  const int64_t appends = disk.count(DiskOperation::kAppend);
  for (int i = world.random.Between(1, 3); i > 0; --i) {
    const Write write = world.generator.NewWrite(table, key);
    if (!StaysDecidable(table, write.mutation)) continue;
    STOA_RETURN_IF_ERROR(Send(world, table, {write}, Durability::kSkipWal));
  }
  STOA_ASSIGN_OR_RETURN(
      RawRows rows,
      ReadRaw(world, table, {.start = key, .stop = KeyAfter(key)}));
  STOA_RETURN_IF_ERROR(CheckWereWritten(key, rows[key], table));
  if (disk.count(DiskOperation::kAppend) != appends) return absl::OkStatus();

  for (size_t i = earlier; i < history.size(); ++i) {
    const Erase* const erase = std::get_if<Erase>(&history[i]);
    if (erase != nullptr && erase->to < 0) continue;
    if (Shows(rows[key], history[i])) continue;
    return Mismatch("it lacks effect %d of these writes", i - earlier);
  }
  return absl::OkStatus();
}

}  // namespace stoa::simulation
