#include "loadgen/run/table_store.h"

#include <string>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "apps/database.h"
#include "apps/shutdown.h"
#include "loadgen/workload/pace.h"
#include "stoa/buffered_writer.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

absl::Status CheckOwnership(Admin& admin, const std::string& name) {
  const absl::StatusOr<TableStatus> table = admin.DescribeTable(name);
  if (absl::IsNotFound(table.status())) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(table.status());
  const std::vector<FamilySchema>& families = table->schema.families;
  if (families.size() == 1 && families.front().name == kFamily) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "table ", name, " exists, but is not loadgen's, whose only family is '",
      kFamily, "'; use another --db or --records"));
}

RowMutation ToMutation(const Operation& operation) {
  RowMutation mutation(RowKey(operation.record).str());
  if (operation.kind == Operation::Kind::kIncrement) {
    mutation.Increment(std::string(kFamily), FieldName(0), 1);
  } else {
    mutation.Set(std::string(kFamily), FieldName(operation.field),
                 std::string(operation.value));
  }
  return mutation;
}

Outcome OutcomeOfWrite(const absl::StatusOr<WriteResult>& written) {
  if (!written.ok()) return written.status();
  return 1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<TableStore>> TableStore::Open(
    const Database& database, const Dataset& dataset,
    const TableOptions& options) {
  const TableSchema schema = {.name = dataset.TableName(),
                              .families = {{.name = std::string(kFamily)}}};
  STOA_RETURN_IF_ERROR(CheckOwnership(database.admin(), schema.name));
  STOA_ASSIGN_OR_RETURN(
      Table table,
      apps::EnsureTable(database, schema, SplitKeys(options.regions)));
  return absl::WrapUnique(
      new TableStore(database, std::move(table), dataset, options.durability));
}

absl::StatusOr<std::unique_ptr<Store>> TableStore::OpenLoaded(
    const Database& database, const Dataset& dataset,
    const TableOptions& options) {
  STOA_ASSIGN_OR_RETURN(auto store, Open(database, dataset, options));
  STOA_ASSIGN_OR_RETURN(
      const bool loaded,
      store->table_.Exists(RowKey(dataset.records - 1).str()));
  if (!loaded) {
    Log(LogLevel::kInfo, "loading %s", dataset.TableName());
    STOA_RETURN_IF_ERROR(store->Load(/*seed=*/0).status());
  }
  return store;
}

TableStore::TableStore(Database database, Table table, const Dataset& dataset,
                       Durability durability)
    : database_(std::move(database)),
      table_(std::move(table)),
      dataset_(dataset),
      write_{.durability = durability} {}

absl::StatusOr<LoadResult> TableStore::Load(uint64_t seed) {
  const Values values(dataset_.value_bytes);
  Random random(seed);
  BufferedWriter writer(table_, {.call = write_});
  Tally tally;
  Pace pace;
  const int64_t start_ns = NowNanos();
  int64_t now_ns = start_ns;
  for (int64_t record = 0; record < dataset_.records; ++record) {
    if (apps::StopRequested()) return absl::CancelledError("interrupted");
    RowMutation row(RowKey(record).str());
    for (int field = 0; field < dataset_.fields; ++field) {
      row.Set(std::string(kFamily), FieldName(field),
              dataset_.counters ? EncodeInt64(0)
                                : std::string(values.Pick(random)));
    }
    // The last record goes alone: its presence shows that all are there.
    const bool last = record + 1 == dataset_.records;
    if (last) STOA_RETURN_IF_ERROR(writer.Flush());
    STOA_RETURN_IF_ERROR(last ? table_.Apply(std::move(row), write_)
                              : writer.Add(std::move(row)));
    const int64_t before_ns = std::exchange(now_ns, NowNanos());
    tally.Record({.kind = Operation::Kind::kPut}, 1, now_ns - before_ns);
    pace.Count(now_ns - start_ns);
  }
  tally.seconds = static_cast<double>(now_ns - start_ns) / 1e9;
  return LoadResult{std::move(tally), pace.slowest_second_rows()};
}

Outcome TableStore::Execute(const Operation& operation) {
  switch (operation.kind) {
    case Operation::Kind::kGet:
      return OutcomeOf(table_.Get(RowKey(operation.record).str()));
    case Operation::Kind::kPut:
    case Operation::Kind::kIncrement:
      return OutcomeOfWrite(table_.Mutate(ToMutation(operation), write_));
    case Operation::Kind::kShortScan:
      return Scan(
          {.start = RowKey(operation.record).str(), .limit = kShortScanRows});
    case Operation::Kind::kFullScan:
      break;
  }
  return Scan({});
}

void TableStore::Start(const Operation& operation, Completion& done) {
  switch (operation.kind) {
    case Operation::Kind::kGet:
      return table_.GetAsync(
          RowKey(operation.record).str(), {},
          [this, &done](const absl::StatusOr<std::optional<Row>>& read) {
            done.Complete(OutcomeOf(read));
          });
    case Operation::Kind::kPut:
    case Operation::Kind::kIncrement:
      return table_.MutateAsync(
          ToMutation(operation),
          [&done](const absl::StatusOr<WriteResult>& written) {
            done.Complete(OutcomeOfWrite(written));
          },
          write_);
    case Operation::Kind::kShortScan:
    case Operation::Kind::kFullScan:
      return Store::Start(operation, done);
  }
}

absl::Status TableStore::Compact() {
  return database_.admin().Compact(table_.name(), Compaction::kMajor);
}

absl::StatusOr<int64_t> TableStore::SumCounters() {
  STOA_ASSIGN_OR_RETURN(const Totals totals,
                        table_.Aggregate(AggregateKind::kCounters));
  return static_cast<int64_t>(totals.sum);
}

int64_t TableStore::CountIfWhole(const Row& row) const {
  int cells = 0;
  for (const Cell cell : row) {
    if (std::ssize(cell.value()) == dataset_.value_bytes) ++cells;
  }
  return cells == dataset_.fields ? 1 : 0;
}

Outcome TableStore::OutcomeOf(
    const absl::StatusOr<std::optional<Row>>& read) const {
  if (!read.ok()) return read.status();
  const std::optional<Row>& row = *read;
  return row.has_value() ? CountIfWhole(*row) : 0;
}

Outcome TableStore::Scan(ScanSpec spec) const {
  int64_t rows = 0;
  for (const absl::StatusOr<Row>& row : table_.Scan(std::move(spec))) {
    if (!row.ok()) return row.status();
    rows += CountIfWhole(*row);
  }
  return rows;
}

}  // namespace stoa::loadgen
