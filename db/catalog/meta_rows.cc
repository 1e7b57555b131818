#include "db/catalog/meta_rows.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/model/table_name.h"
#include "stoa/status.h"

namespace stoa::meta {
namespace {

absl::Status StatusOf(const Reply& reply) {
  if (reply.outcome == Outcome::kAnswered) return reply.status;
  return absl::UnavailableError(reply.status.message());
}

absl::Status AddRegionCell(Cell cell, std::vector<RegionRecord>& regions) {
  const auto id = LoadBigEndian<RegionId>(cell.row().end() - sizeof(RegionId));
  if (regions.empty() || regions.back().id != id) regions.push_back({id});
  RegionRecord& region = regions.back();
  if (cell.qualifier() == kPlaceColumn) {
    STOA_ASSIGN_OR_RETURN(region.place, Placement::Decode(cell.value()));
  } else if (cell.qualifier() == kVersionColumn) {
    STOA_ASSIGN_OR_RETURN(region.version, RecordVersion::Decode(cell.value()));
  } else if (cell.qualifier() == kManifestColumn) {
    region.manifest = std::string(cell.value());
  } else if (cell.qualifier() == kSecondariesColumn) {
    STOA_ASSIGN_OR_RETURN(region.secondaries, DecodeSecondaries(cell.value()));
  }
  return absl::OkStatus();
}

absl::Status AddCell(Cell cell, std::vector<TableEntry>& tables) {
  if (cell.qualifier() == kTableColumn) {
    STOA_ASSIGN_OR_RETURN(tables.emplace_back().table,
                          TableRecord::Decode(cell.value()));
    return absl::OkStatus();
  }
  if (tables.empty() || cell.row().size() < sizeof(RegionId)) {
    return absl::DataLossError(absl::StrCat("row '", Printable(cell.row()),
                                            "' of meta belongs to no table"));
  }
  return AddRegionCell(cell, tables.back().regions);
}

}  // namespace

std::string NamespaceRow(absl::string_view name) {
  return absl::StrCat("n", name);
}

std::string TableRow(absl::string_view table) {
  return table.empty() ? "t" : KeyAfter(absl::StrCat("t", table));
}

std::string RegionRow(absl::string_view table, RegionId region) {
  std::string row = TableRow(table);
  AppendBigEndian<RegionId>(region, row);
  return row;
}

std::string TableOfRows(const KeyRange& range) {
  if (range.start.size() < 2) return "";
  std::string table = range.start.substr(1, range.start.size() - 2);
  const std::string first = TableRow(table);
  return range == KeyRange{first, PrefixEnd(first)} ? table : "";
}

RowMutation SetPlace(absl::string_view table, const RegionRecord& region,
                     RecordVersion version) {
  return RowMutation(RegionRow(table, region.id))
      .Set(kFamily, kPlaceColumn, region.place.Encode())
      .Set(kFamily, kVersionColumn, version.Encode());
}

absl::StatusOr<Row> Write(DataService& server, WriteRequest request) {
  Reply reply = CallAndWait(server, kMetaRegion, std::move(request));
  if (reply.outcome == Outcome::kLost) {
    return absl::DeadlineExceededError(
        absl::StrCat("the outcome is unknown: ", reply.status.message()));
  }
  STOA_RETURN_IF_ERROR(StatusOf(reply));
  if (!reply.applied) return absl::AbortedError("meta has changed meanwhile");
  return Row(std::move(reply.cells));
}

absl::Status Scan(DataService& server, const std::string& prefix,
                  std::vector<Column> columns,
                  absl::FunctionRef<absl::Status(Cell)> visit) {
  const ScanRequest first{.plan = ScanPlan{.range = {prefix, PrefixEnd(prefix)},
                                           .cells = {std::move(columns)}}};
  std::string cells;
  for (ScanRequest request = first;;) {
    const Reply reply = CallAndWait(server, kMetaRegion, request);
    if (reply.outcome == Outcome::kNotServing && request.page > 0) {
      // The server has dropped the scanner, and with it the read point.
      request = first;
      cells.clear();
      continue;
    }
    STOA_RETURN_IF_ERROR(StatusOf(reply));
    cells += reply.cells;
    if (reply.progress.state != ScanProgress::State::kMore) break;
    request = {.scanner = reply.scanner, .page = request.page + 1};
  }
  for (const Cell cell : CellBlock(cells)) STOA_RETURN_IF_ERROR(visit(cell));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<TableEntry>> ReadTables(
    DataService& server, absl::string_view table, std::vector<Column> columns) {
  std::vector<TableEntry> tables;
  STOA_RETURN_IF_ERROR(Scan(server, TableRow(table), std::move(columns),
                            [&](Cell cell) { return AddCell(cell, tables); }));
  for (TableEntry& entry : tables) {
    std::ranges::sort(entry.regions, [](const auto& a, const auto& b) {
      return a.place.range.start < b.place.range.start;
    });
  }
  return tables;
}

absl::StatusOr<TableEntry> ReadNamedTable(DataService& server,
                                          absl::string_view name,
                                          std::vector<Column> columns) {
  STOA_ASSIGN_OR_RETURN(const std::string table, CanonicalTableName(name));
  STOA_ASSIGN_OR_RETURN(std::vector<TableEntry> found,
                        ReadTables(server, table, std::move(columns)));
  if (found.empty()) {
    return absl::NotFoundError(absl::StrCat("there is no table '", table, "'"));
  }
  return std::move(found[0]);
}

absl::Status CheckEnabled(const TableEntry& entry) {
  if (entry.table.enabled) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("table '", entry.name(), "' is disabled"));
}

}  // namespace stoa::meta
