#include <algorithm>
#include <optional>
#include <utility>

#include "stoa/bytes.h"
#include "stoa/status.h"
#include "tests/simulation/filters.h"
#include "tests/simulation/gather.h"
#include "tests/simulation/results.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {
namespace {

constexpr size_t kMostHeldScans = 3;

void MaybeFilter(World& world, const ModelTable& table, FilterChoice choice,
                 Query& query) {
  if (world.random.OneIn(2)) AddFilter(world.generator, table, choice, query);
}

absl::StatusOr<Results> ExpectedGet(const World& world, const ModelTable& table,
                                    Query query, const std::string& row) {
  query.spec.start = row;
  query.spec.stop = KeyAfter(row);
  return table.Read(query, world.now_ms());
}

absl::Status CheckGet(const World& world,
                      const absl::StatusOr<std::optional<Row>>& answer,
                      const absl::StatusOr<Results>& expected) {
  if (world.ExcusesRead(answer.status())) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(CompareCodes(answer.status(), expected.status()));
  if (!answer.ok()) return absl::OkStatus();
  Results got;
  if (*answer)
    got.push_back({std::string((*answer)->key()), CellsOf(**answer)});
  return CompareRows(got, *expected);
}

absl::Status CheckExists(const World& world, const absl::StatusOr<bool>& answer,
                         const absl::StatusOr<Results>& expected) {
  if (world.ExcusesRead(answer.status())) return absl::OkStatus();
  STOA_RETURN_IF_ERROR(CompareCodes(answer.status(), expected.status()));
  if (!answer.ok() || *answer != expected->empty()) return absl::OkStatus();
  return Mismatch("Exists wrongly gave %d", *answer);
}

KeyRange RangeOf(const ScanSpec& spec) {
  return KeyRange{spec.start, spec.stop}.Intersect(
      {spec.prefix, PrefixEnd(spec.prefix)});
}

// A scan whose range holds no key need not reach a server to be refused.
bool IsVacuous(const ScanSpec& spec) { return RangeOf(spec).empty(); }

absl::Status CheckMetrics(const ScanMetrics& metrics, const ModelTable& table,
                          const ScanSpec& spec, const Results& rows) {
  int64_t regions = 0;
  for (auto it = table.regions.begin(); it != table.regions.end();) {
    KeyRange region{it->first};
    if (++it != table.regions.end()) region.stop = it->first;
    if (!region.Intersect(RangeOf(spec)).empty()) ++regions;
  }
  const bool may_end_early = spec.limit > 0 || !spec.filter.empty();
  if (metrics.rows_examined >= std::ssize(rows) &&
      metrics.blocks >= metrics.blocks_from_disk &&
      (may_end_early ? metrics.regions <= regions
                     : metrics.regions == regions)) {
    return absl::OkStatus();
  }
  return Mismatch(
      "for %d rows in %d regions, the metrics count %d rows, %d regions, and "
      "%d of %d blocks from disk",
      rows.size(), regions, metrics.rows_examined, metrics.regions,
      metrics.blocks_from_disk, metrics.blocks);
}

absl::StatusOr<Totals> ExpectedTotals(const absl::StatusOr<Results>& rows,
                                      AggregateKind kind) {
  STOA_RETURN_IF_ERROR(rows.status());
  Totals totals{.rows = std::ssize(*rows)};
  for (const ResultRow& row : *rows) {
    totals.cells += std::ssize(row.cells);
    if (kind == AggregateKind::kCount) continue;
    for (const Put& cell : row.cells) {
      const std::optional<int64_t> value = DecodeInt64(cell.value);
      if (!value) return absl::FailedPreconditionError("not a counter");
      totals.sum += *value;
      totals.min = std::min(totals.min.value_or(*value), *value);
      totals.max = std::max(totals.max.value_or(*value), *value);
    }
  }
  return totals;
}

std::string Summary(const Totals& totals) {
  const auto bound = [](std::optional<int64_t> value) {
    return value ? std::to_string(*value) : "none";
  };
  return absl::StrFormat("rows %d cells %d sum %d min %s max %s", totals.rows,
                         totals.cells, totals.sum, bound(totals.min),
                         bound(totals.max));
}

}  // namespace

absl::Status GetRows(World& world) {
  const ModelTable& table = world.PickTable();
  if (table.InDoubt()) return CheckTable(world, table);
  Query query = world.generator.NewGet(table);
  MaybeFilter(world, table, {.one_row = true}, query);
  const ScanSpec& spec = query.spec;
  const CellSpec cells{spec.columns, spec.versions, spec.time, spec.filter};
  std::vector<std::string> rows(world.random.Pick({1, 6}));
  for (std::string& row : rows) row = world.generator.Bound();
  world.Tell("get %s %s and %d more: %s", table.schema.name, Quote(rows[0]),
             rows.size() - 1, Text(spec));

  const Table& handle = world.Handle(table);
  const CallOptions options = world.ReadOptions();
  std::vector<absl::StatusOr<std::optional<Row>>> answers;
  if (world.random.OneIn(3)) {
    answers = Gather<std::optional<Row>>(rows.size(), [&](size_t i, auto done) {
      handle.GetAsync(rows[i], cells, std::move(done), options);
    });
  } else if (rows.size() == 1) {
    answers = {handle.Get(rows[0], cells, options)};
  } else {
    answers = handle.GetBatch(rows, cells, options);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto expected = ExpectedGet(world, table, query, rows[i]);
    STOA_RETURN_IF_ERROR(CheckGet(world, answers.at(i), expected));
    if (i > 0) continue;
    STOA_RETURN_IF_ERROR(
        CheckExists(world, handle.Exists(rows[0], cells, options), expected));
  }
  return absl::OkStatus();
}

absl::Status ScanRows(World& world) {
  const ModelTable& table = world.PickTable();
  if (table.InDoubt()) return CheckTable(world, table);
  Query query = world.generator.NewScan(table);
  MaybeFilter(world, table,
              {.ends_scan = true,
               .counts_rows = table.regions.size() == 1 &&
                              table.layout == Layout::kKnown &&
                              world.machine.settings().KeepsScanners()},
              query);
  world.Tell("scan %s %s", table.schema.name, Text(query.spec));

  Results got;
  RowCollector scan(world.Handle(table), query.spec, world.ReadOptions());
  const absl::Status status = scan.ReadAll(got);
  absl::StatusOr<Results> expected = table.Read(query, world.now_ms());
  if (status.ok() && IsVacuous(query.spec)) expected = Results();
  if (!world.ExcusesRead(status)) {
    STOA_RETURN_IF_ERROR(CompareCodes(status, expected.status()));
  }
  if (!expected.ok()) return absl::OkStatus();
  if (!status.ok()) expected->resize(std::min(expected->size(), got.size()));
  STOA_RETURN_IF_ERROR(CompareRows(got, *expected));
  if (!status.ok() || table.layout != Layout::kKnown) return absl::OkStatus();
  return CheckMetrics(scan.metrics(), table, query.spec, got);
}

// Any rows may be missing from a sample, but no part of one. So a scan in
// pieces may be refused.
absl::Status SampleRows(World& world) {
  const ModelTable& table = world.PickTable();
  Query query = world.generator.NewScan(table);
  query.spec.limit = 0;
  query.spec.filter = Filter::RandomRow(0.5);
  absl::StatusOr<Results> expected = table.Read(query, world.now_ms());
  if (table.InDoubt() || !expected.ok()) return absl::OkStatus();
  world.Tell("sample %s %s", table.schema.name, Text(query.spec));

  Results got;
  const absl::Status status =
      RowCollector(world.Handle(table), query.spec, world.ReadOptions())
          .ReadAll(got);
  if (query.spec.cells_per_piece > 0 && absl::IsInvalidArgument(status)) {
    return absl::OkStatus();
  }
  if (!world.ExcusesRead(status)) STOA_RETURN_IF_ERROR(status);
  std::erase_if(*expected, [&](const ResultRow& row) {
    return std::ranges::count(got, row.key, &ResultRow::key) == 0;
  });
  return CompareRows(got, *expected);
}

absl::Status AggregateRows(World& world) {
  const ModelTable& table = world.PickTable();
  if (table.InDoubt()) return CheckTable(world, table);
  Query query = world.generator.NewScan(table);
  query.spec.limit = query.spec.cells_per_piece = 0;
  const AggregateKind kind =
      world.random.Pick({AggregateKind::kCount, AggregateKind::kCounters});
  if (kind == AggregateKind::kCounters && !world.random.OneIn(5)) {
    query.spec.columns = {{world.generator.Family(table), kCounterQualifier}};
  }
  MaybeFilter(world, table, {.ends_scan = true}, query);
  world.Tell("aggregate %s kind %d %s", table.schema.name,
             static_cast<int>(kind), Text(query.spec));

  const absl::StatusOr<Totals> got =
      world.Handle(table).Aggregate(kind, query.spec, world.ReadOptions());
  if (world.ExcusesRead(got.status())) return absl::OkStatus();
  absl::StatusOr<Totals> expected =
      ExpectedTotals(table.Read(query, world.now_ms()), kind);
  if (got.ok() && IsVacuous(query.spec)) expected = Totals();
  STOA_RETURN_IF_ERROR(CompareCodes(got.status(), expected.status()));
  if (!got.ok() || Summary(*got) == Summary(*expected)) return absl::OkStatus();
  return Mismatch("got      %s\nexpected %s", Summary(*got),
                  Summary(*expected));
}

absl::Status HoldScan(World& world) {
  const ModelTable& table = world.PickTable();
  if (!table.enabled || world.trouble != Trouble::kNone)
    return absl::OkStatus();
  if (world.held_scans.size() == kMostHeldScans) world.held_scans.pop_back();
  Query query;
  if (world.random.OneIn(2)) {
    query = world.generator.NewScan(table);
    // The pieces of an interrupted row may come from different moments.
    query.spec.cells_per_piece = 0;
    MaybeFilter(world, table, {}, query);
  }
  world.Tell("hold scan %s %s", table.schema.name, Text(query.spec));
  world.held_scans.emplace_back(world.Handle(table), std::move(query))
      .Observe(table, world.now_ms());
  return absl::OkStatus();
}

absl::Status AdvanceHeldScan(World& world) {
  // It would retry for a minute.
  if (world.held_scans.empty() || world.trouble == Trouble::kAll) {
    return absl::OkStatus();
  }
  const auto scan = std::next(world.held_scans.begin(),
                              world.random.Below(std::ssize(world.held_scans)));
  world.Tell("advance held scan %d of %s",
             std::distance(world.held_scans.begin(), scan), scan->table());
  for (int rows = world.random.Pick({1, 1, 2, 100}); rows > 0; --rows) {
    STOA_ASSIGN_OR_RETURN(const bool more, scan->Advance());
    if (more) continue;
    world.held_scans.erase(scan);
    break;
  }
  return absl::OkStatus();
}

}  // namespace stoa::simulation
