#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "apps/output.h"
#include "db/console/shell/arguments.h"
#include "db/console/shell/commands.h"
#include "stoa/status.h"

namespace stoa::shell {
namespace {

// Opens the table of the first argument, and reads those after it.
template <typename... T>
absl::StatusOr<Table> TableWith(const Invocation& call, T&... targets) {
  std::string name;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, name, targets...));
  absl::StatusOr<Table> table = call.database.OpenTable(name);
  STOA_RETURN_IF_ERROR(At(call.arguments[0].offset, table.status()));
  return table;
}

// The options that choose cells, for a CellSpec or a ScanSpec.
template <typename Spec>
std::vector<Option> CellOptions(Spec& spec) {
  const auto one_timestamp = [&spec](const Value& value) {
    STOA_RETURN_IF_ERROR(Read(value, spec.time.from));
    spec.time.to = spec.time.from == kLatest ? kLatest : spec.time.from + 1;
    return absl::OkStatus();
  };
  return {{"COLUMN", Into(spec.columns)},    {"COLUMNS", Into(spec.columns)},
          {"VERSIONS", Into(spec.versions)}, {"TIMERANGE", Into(spec.time)},
          {"TIMESTAMP", one_timestamp},      {"FILTER", Into(spec.filter)}};
}

absl::StatusOr<ScanSpec> ReadScan(const Invocation& call) {
  ScanSpec spec;
  if (call.arguments.size() < 2) return spec;
  std::vector<Option> options = CellOptions(spec);
  options.insert(options.end(), {{"STARTROW", Into(spec.start)},
                                 {"STOPROW", Into(spec.stop)},
                                 {"ENDROW", Into(spec.stop)},
                                 {"ROWPREFIXFILTER", Into(spec.prefix)},
                                 {"LIMIT", Into(spec.limit)},
                                 {"REVERSED", Into(spec.reverse)},
                                 {"RAW", Into(spec.raw)}});
  // HBase's hints on pace, which change no result.
  for (const char* hint : {"CACHE", "CACHE_BLOCKS", "INTERVAL"}) {
    options.push_back({hint, [](const Value&) { return absl::OkStatus(); }});
  }
  STOA_RETURN_IF_ERROR(ReadOptions(call.arguments[1], options));
  if (spec.reverse) {
    // In HBase, STARTROW is then the highest row, and STOPROW lies below.
    std::swap(spec.start, spec.stop);
    for (std::string* bound : {&spec.start, &spec.stop}) {
      if (!bound->empty()) *bound = KeyAfter(*bound);
    }
  }
  return spec;
}

absl::Status Put(const Invocation& call) {
  std::string row;
  Column column;
  std::string value;
  Timestamp timestamp = kLatest;
  STOA_ASSIGN_OR_RETURN(const Table table,
                        TableWith(call, row, column, value, timestamp));
  return table.Apply(RowMutation(row).Set(
      column.family, column.qualifier.value_or(""), value, timestamp));
}

absl::Status Get(const Invocation& call) {
  std::string key;
  STOA_ASSIGN_OR_RETURN(const Table table, TableWith(call, key));
  CellSpec cells;
  for (const Value& argument : call.arguments.subspan(2)) {
    STOA_RETURN_IF_ERROR(argument.kind == Value::Kind::kHash
                             ? ReadOptions(argument, CellOptions(cells))
                             : Read(argument, cells.columns));
  }
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> row, table.Get(key, cells));
  STOA_RETURN_IF_ERROR(call.layout.Header("COLUMN", "CELL"));
  for (const Cell cell : row.value_or(Row())) {
    STOA_RETURN_IF_ERROR(call.layout.Line(ColumnText(cell), VersionText(cell)));
  }
  return Layout::Footer(row ? 1 : 0);
}

absl::Status Scan(const Invocation& call) {
  STOA_ASSIGN_OR_RETURN(const Table table, TableWith(call));
  STOA_ASSIGN_OR_RETURN(ScanSpec spec, ReadScan(call));
  STOA_RETURN_IF_ERROR(call.layout.Header("ROW", "COLUMN+CELL"));
  int64_t rows = 0;
  for (const absl::StatusOr<Row>& row : table.Scan(std::move(spec))) {
    STOA_RETURN_IF_ERROR(row.status());
    ++rows;
    for (const Cell cell : *row) {
      STOA_RETURN_IF_ERROR(call.layout.Line(
          Printable(cell.row()),
          absl::StrCat("column=", ColumnText(cell), ", ", VersionText(cell))));
    }
  }
  return Layout::Footer(rows);
}

absl::Status Count(const Invocation& call) {
  STOA_ASSIGN_OR_RETURN(const Table table, TableWith(call));
  STOA_ASSIGN_OR_RETURN(ScanSpec spec, ReadScan(call));
  STOA_ASSIGN_OR_RETURN(
      const Totals totals,
      table.Aggregate(AggregateKind::kCount, std::move(spec)));
  return Layout::Footer(totals.rows);
}

absl::Status PrintCounter(int64_t value) {
  return apps::Print(absl::StrCat("COUNTER VALUE = ", value, "\n"));
}

absl::Status Increment(const Invocation& call) {
  std::string row;
  Column column;
  int64_t amount = 1;
  STOA_ASSIGN_OR_RETURN(const Table table,
                        TableWith(call, row, column, amount));
  STOA_ASSIGN_OR_RETURN(const int64_t value,
                        table.Increment(row, column.family,
                                        column.qualifier.value_or(""), amount));
  return PrintCounter(value);
}

absl::Status GetCounter(const Invocation& call) {
  std::string key;
  Column column;
  STOA_ASSIGN_OR_RETURN(const Table table, TableWith(call, key, column));
  column.qualifier = column.qualifier.value_or("");
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> row,
                        table.Get(key, {.columns = {column}}));
  if (!row) return apps::Print("No counter found at specified coordinates\n");
  const absl::string_view bytes = (*row->begin()).value();
  if (const std::optional<int64_t> value = DecodeInt64(bytes)) {
    return PrintCounter(*value);
  }
  return ErrorAt(
      call.arguments[2].offset,
      absl::StrCat("a counter has 8 bytes, and this value has ", bytes.size()));
}

absl::Status Append(const Invocation& call) {
  std::string row;
  Column column;
  std::string suffix;
  STOA_ASSIGN_OR_RETURN(const Table table,
                        TableWith(call, row, column, suffix));
  const std::string qualifier = column.qualifier.value_or("");
  STOA_ASSIGN_OR_RETURN(
      const WriteResult result,
      table.Mutate(RowMutation(row).Append(column.family, qualifier, suffix)));
  return apps::Print(absl::StrCat(
      "CURRENT VALUE = ",
      Printable(result.values.Value(column.family, qualifier).value_or("")),
      "\n"));
}

absl::Status Delete(const Invocation& call) {
  std::string row;
  Column column;
  Timestamp timestamp = kLatest;
  STOA_ASSIGN_OR_RETURN(const Table table,
                        TableWith(call, row, column, timestamp));
  if (column.qualifier) {
    return table.Apply(RowMutation(row).DeleteVersion(
        column.family, *column.qualifier, timestamp));
  }
  if (timestamp == kLatest) {
    return ErrorAt(call.arguments[2].offset,
                   "expected 'family:qualifier'; deleteall removes a family");
  }
  return table.Apply(
      RowMutation(row).DeleteFamilyVersion(column.family, timestamp));
}

absl::Status DeleteAll(const Invocation& call) {
  std::string row;
  Column column;
  Timestamp up_to = kLatest;
  STOA_ASSIGN_OR_RETURN(const Table table, TableWith(call, row, column, up_to));
  RowMutation mutation(row);
  if (column.qualifier) {
    mutation.DeleteColumn(column.family, *column.qualifier, up_to);
  } else if (!column.family.empty()) {
    mutation.DeleteFamily(column.family, up_to);
  } else {
    mutation.DeleteRow(up_to);
  }
  return table.Apply(std::move(mutation));
}

constexpr Command kCommands[] = {
    {"put", Put, 4, 5, "Writes one cell, at a timestamp if one is given.",
     "put 't', 'row', 'f:q', 'value'\n"
     "put 't', \"\\x00\\xFF\", 'f:q', 'value', 1574553600000"},
    {"get", Get, 2, kMany, "Reads one row.",
     "get 't', 'row'\n"
     "get 't', 'row', 'f1:q', 'f2'\n"
     "get 't', 'row', {COLUMN => 'f:q', VERSIONS => 3, TIMERANGE => [0, 99]}"},
    {"scan", Scan, 1, 2, "Reads rows in key order.",
     "scan 't'\n"
     "scan 't', {STARTROW => 'a', STOPROW => 'b', COLUMNS => ['f:q']}\n"
     "scan 't', {ROWPREFIXFILTER => 'a', REVERSED => true, LIMIT => 10}\n"
     "scan 't', {FILTER => \"ValueFilter(=, 'binary:x')\"}\n"
     "scan 't', {RAW => true, VERSIONS => 10}"},
    {"count", Count, 1, 2, "Counts rows, on the server.",
     "count 't'\n"
     "count 't', {STARTROW => 'a', FILTER => \"PrefixFilter('ab')\"}"},
    {"incr", Increment, 3, 4, "Adds 1, or the given amount, to a counter.",
     "incr 't', 'row', 'f:q'\n"
     "incr 't', 'row', 'f:q', -10"},
    {"get_counter", GetCounter, 3, 3, "Reads a counter.",
     "get_counter 't', 'row', 'f:q'"},
    {"append", Append, 4, 4, "Adds bytes to the end of a value.",
     "append 't', 'row', 'f:q', 'more'"},
    {"delete", Delete, 3, 4,
     "Deletes one version of a cell: the newest, or that of a timestamp.",
     "delete 't', 'row', 'f:q'\n"
     "delete 't', 'row', 'f:q', 1574553600000"},
    {"deleteall", DeleteAll, 2, 4,
     "Deletes every version in a row, a family or a column.",
     "deleteall 't', 'row'\n"
     "deleteall 't', 'row', 'f'\n"
     "deleteall 't', 'row', 'f:q', 1574553600000  # up to this timestamp"},
};

}  // namespace

absl::Span<const Command> RowCommands() { return kCommands; }

}  // namespace stoa::shell
