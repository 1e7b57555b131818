#include "tests/recovery/scene.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "stoa/status.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

constexpr int kMobThresholdBytes = 32;

template <typename Map>
absl::Status Compare(const Map& found, const Map& expected) {
  if (found == expected) return absl::OkStatus();
  const auto text = [](const Map& map) {
    return absl::StrJoin(map, ", ", absl::PairFormatter("="));
  };
  return absl::DataLossError(
      absl::StrCat("found ", text(found), " instead of ", text(expected)));
}

}  // namespace

Scene::Scene(uint64_t seed) : cluster_({.seed = seed}) {
  STOA_EXPECT_OK(SetUp());
}

absl::Status Scene::SetUp() {
  STOA_RETURN_IF_ERROR(admin().SetBalancing(false));
  STOA_RETURN_IF_ERROR(admin().CreateTable(
      {.name = "t",
       .families = {{.name = "f"},
                    {.name = "m",
                     .mob = true,
                     .mob_threshold_bytes = kMobThresholdBytes}}},
      {"h", "p"}));
  STOA_RETURN_IF_ERROR(
      admin().CreateTable({.name = "u", .families = {{.name = "f"}}}, {"h"}));
  for (const char* table : {"t", "u"}) {
    for (const char* row : {"a", "h"}) {
      STOA_RETURN_IF_ERROR(
          admin().Move(table, RegionOf(row, table).id, kRegionServer));
    }
  }
  STOA_RETURN_IF_ERROR(admin().Move("t", RegionOf("p").id, kMetaServer));

  STOA_ASSIGN_OR_RETURN(table_, cluster_.db().OpenTable("t"));
  for (int files = 0; files < 2; ++files) {
    STOA_RETURN_IF_ERROR(Write());
    STOA_RETURN_IF_ERROR(Write());
    STOA_RETURN_IF_ERROR(admin().Flush("t"));
  }
  STOA_RETURN_IF_ERROR(Write());
  STOA_RETURN_IF_ERROR(Write());

  STOA_ASSIGN_OR_RETURN(const Table other, cluster_.db().OpenTable("u"));
  for (const std::string row : {"a", "k", "b", "l"}) {
    STOA_RETURN_IF_ERROR(other.Apply(RowMutation(row).Set("f", "q", row)));
    if (row == "k") STOA_RETURN_IF_ERROR(admin().Flush("u"));
  }
  return absl::OkStatus();
}

RegionStatus Scene::RegionOf(absl::string_view row, absl::string_view table) {
  const TableStatus status = Must(admin().DescribeTable(table));
  return *std::ranges::find_if(status.regions, [&](const RegionStatus& region) {
    return region.range.Contains(row);
  });
}

absl::Status Scene::Write() {
  for (const char row : absl::string_view(++rounds_ % 2 == 0 ? "aiq" : "fnz")) {
    STOA_RETURN_IF_ERROR(WriteRow({row}));
  }
  return absl::OkStatus();
}

absl::Status Scene::WriteRow(const std::string& row) {
  const int64_t count = ++counters_[row];
  const std::string added = absl::StrCat(count);
  const std::string deleted = absl::StrCat(count - 2);
  const std::string value =
      absl::StrCat(row, count, std::string(kMobThresholdBytes, '.'));
  values_[absl::StrCat(row, " ", added)] = value;
  values_.erase(absl::StrCat(row, " ", deleted));
  STOA_ASSIGN_OR_RETURN(const WriteResult result,
                        table_->Mutate(RowMutation(row)
                                           .Increment("f", "n", 1)
                                           .Set("m", added, value)
                                           .DeleteColumn("m", deleted)));
  const int64_t answer = result.values.Int64("f", "n").value_or(0);
  if (answer == count) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("increment ", count, " of row ", row, " gave ", answer));
}

absl::Status Scene::CheckData() const {
  std::map<std::string, int64_t> counters;
  std::map<std::string, std::string> values;
  for (const absl::StatusOr<Row>& row : table_->Scan()) {
    STOA_RETURN_IF_ERROR(row.status());
    counters[std::string(row->key())] += row->Int64("f", "n").value_or(0);
    for (const Cell cell : *row) {
      if (cell.family() != "m") continue;
      values[absl::StrCat(cell.row(), " ", cell.qualifier())] =
          std::string(cell.value());
    }
  }
  STOA_RETURN_IF_ERROR(Compare(counters, counters_));
  return Compare(values, values_);
}

absl::StatusOr<std::string> Scene::Shape() {
  STOA_ASSIGN_OR_RETURN(std::vector<std::string> tables, admin().ListTables());
  for (std::string& table : tables) {
    STOA_ASSIGN_OR_RETURN(table, ShapeOf(table));
  }
  return absl::StrJoin(tables, " ");
}

absl::StatusOr<std::string> Scene::ShapeOf(const std::string& table) {
  STOA_ASSIGN_OR_RETURN(const TableStatus status, admin().DescribeTable(table));
  std::string shape = absl::StrCat(
      status.enabled ? "" : "disabled ", table, "(",
      absl::StrJoin(status.schema.families, ",",
                    [](std::string* out, const FamilySchema& family) {
                      *out += family.name;
                    }),
      ")");
  for (const RegionStatus& region : status.regions) {
    if (!region.range.stop.empty()) shape += "/" + region.range.stop;
  }
  if (table == "t") return shape;
  if (!status.enabled) STOA_RETURN_IF_ERROR(admin().EnableTable(table));
  STOA_ASSIGN_OR_RETURN(const Table opened, cluster_.db().OpenTable(table));
  // Every server must know every family.
  ScanSpec spec;
  for (const FamilySchema& family : status.schema.families) {
    spec.columns.push_back({family.name});
  }
  STOA_ASSIGN_OR_RETURN(const Totals totals,
                        opened.Aggregate(AggregateKind::kCount, spec));
  return absl::StrCat(shape, "=", totals.rows);
}

}  // namespace stoa::test
