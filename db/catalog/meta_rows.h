#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/catalog/records.h"
#include "db/protocol/data_service.h"
#include "stoa/row.h"

// The rows of the meta table. A table's row is followed by those of its
// regions, so one short scan sees them all at one moment.
//
//   ids                      last      the last region id, less kMetaRegion
//   master                   epoch     that of the master's last change
//   n NAME                   namespace
//   settings                 no-balancing
//   t NAME \0                table     a TableRecord
//   t NAME \0 REGION-ID (8)  place, version, manifest, secondaries
namespace stoa::meta {

inline constexpr const char* kFamily = "m";
inline constexpr const char* kLastIdColumn = "last";
inline constexpr const char* kEpochColumn = "epoch";
inline constexpr const char* kNoBalancingColumn = "no-balancing";
inline constexpr const char* kNamespaceColumn = "namespace";
inline constexpr const char* kTableColumn = "table";
inline constexpr const char* kPlaceColumn = "place";
inline constexpr const char* kVersionColumn = "version";
inline constexpr const char* kManifestColumn = "manifest";
inline constexpr const char* kSecondariesColumn = "secondaries";

inline constexpr const char* kIdsRow = "ids";
inline constexpr const char* kMasterRow = "master";
inline constexpr const char* kSettingsRow = "settings";
// An empty name gives the prefix of all rows of that kind.
std::string NamespaceRow(absl::string_view name);
std::string TableRow(absl::string_view table);
std::string RegionRow(absl::string_view table, RegionId region);
// The table whose rows are exactly this range; empty if there is none.
std::string TableOfRows(const KeyRange& range);

RowMutation SetPlace(absl::string_view table, const RegionRecord& region,
                     RecordVersion version);

// Returns the values of its increments. ABORTED if a condition fails, and
// DEADLINE_EXCEEDED if the outcome is unknown. Here and below, a call that meta
// does not take is UNAVAILABLE.
absl::StatusOr<Row> Write(DataService& server, WriteRequest request);

// Visits the cells of the rows that start with `prefix`, at one read point.
absl::Status Scan(DataService& server, const std::string& prefix,
                  std::vector<Column> columns,
                  absl::FunctionRef<absl::Status(Cell)> visit);

// One table, or with an empty name all, sorted by name. No columns means all.
absl::StatusOr<std::vector<TableEntry>> ReadTables(
    DataService& server, absl::string_view table,
    std::vector<Column> columns = {});

// Makes a name canonical, and reads that table or returns NOT_FOUND.
absl::StatusOr<TableEntry> ReadNamedTable(DataService& server,
                                          absl::string_view name,
                                          std::vector<Column> columns = {});

// FAILED_PRECONDITION if the table is disabled.
absl::Status CheckEnabled(const TableEntry& entry);

}  // namespace stoa::meta
