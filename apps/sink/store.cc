#include "apps/sink/store.h"

#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "apps/data/ensure_table.h"
#include "apps/text.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr int64_t kFormatVersion = 2;
constexpr char kFormatRow[] = "format";  // In Store::sources.
constexpr char kFormatFamily[] = "info";
constexpr char kSettingPrefix[] = "app.";
constexpr size_t kFamilyIdBytes = 8;

TableSchema SourcesSchema(const StoreSpec& spec) {
  return {spec.name + "_sources", {{kFormatFamily}}};
}

std::string RejectsName(const StoreSpec& spec) {
  return spec.name + "_rejects";
}

absl::Status NoSuchDataSet(const StoreSpec& spec) {
  return absl::NotFoundError(
      absl::StrCat("there is no data set ", Quoted(spec.name)));
}

absl::Status HalfReset(const StoreSpec& spec) {
  return absl::FailedPreconditionError(
      absl::StrCat("a reset of data set ", Quoted(spec.name),
                   " has not finished; reset it again"));
}

std::string MarkFamilyOf(absl::string_view id) {
  return absl::StrCat("m", id.substr(0, kFamilyIdBytes));
}

std::string InfoFamilyOf(absl::string_view id) {
  return absl::StrCat("i", id.substr(0, kFamilyIdBytes));
}

absl::string_view IdIn(const Row& format) {
  return format.Value(kFormatFamily, "id").value_or("");
}

// Returns whether this call was the first.
absl::StatusOr<bool> WriteFormatOnce(const Table& sources,
                                     const StoreSpec& spec) {
  const auto id = absl::Uniform<uint64_t>(absl::BitGen());
  RowMutation format(kFormatRow);
  format.IfAbsent(kFormatFamily, "version")
      .Set(kFormatFamily, "version", EncodeInt64(kFormatVersion))
      .Set(kFormatFamily, "id", absl::StrFormat("%016x", id));
  for (const auto& [name, value] : spec.settings) {
    format.Set(kFormatFamily, kSettingPrefix + name, EncodeInt64(value));
  }
  STOA_ASSIGN_OR_RETURN(const WriteResult written,
                        sources.Mutate(std::move(format)));
  return written.applied;
}

absl::StatusOr<Row> ReadFormat(const Table& sources, const StoreSpec& spec) {
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> format,
                        sources.Get(kFormatRow));
  if (!format) return NoSuchDataSet(spec);
  const int64_t version = format->Int64(kFormatFamily, "version").value_or(0);
  if (version != kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "data set %s has format version %d, and this program reads version %d",
        Quoted(spec.name), version, kFormatVersion));
  }
  if (IdIn(*format).empty()) return HalfReset(spec);
  return *format;
}

std::map<std::string, int64_t> SettingsIn(const Row& format) {
  std::map<std::string, int64_t> settings;
  for (const Cell cell : format) {
    absl::string_view name = cell.qualifier();
    if (!absl::ConsumePrefix(&name, kSettingPrefix)) continue;
    settings[std::string(name)] = DecodeInt64(cell.value()).value_or(0);
  }
  return settings;
}

// Rows without their progress would be counted on top of, and a table that is
// somebody else's would be dropped by a reset.
absl::Status CheckNamesAreFree(const Database& database,
                               const StoreSpec& spec) {
  for (const std::string& table : {spec.rows.name, RejectsName(spec)}) {
    const absl::Status found = database.OpenTable(table).status();
    if (absl::IsNotFound(found)) continue;
    STOA_RETURN_IF_ERROR(found);
    // Another program may be creating the data set, which starts with this.
    if (database.OpenTable(SourcesSchema(spec).name).ok()) break;
    return absl::AlreadyExistsError(absl::StrCat(
        "table ", Quoted(table), " exists, but is no part of a data set ",
        Quoted(spec.name), "; choose another name"));
  }
  return absl::OkStatus();
}

absl::Status Drop(Admin& admin, const std::string& table) {
  absl::Status dropped = admin.DropTable(table);
  return absl::IsNotFound(dropped) ? absl::OkStatus() : dropped;
}

}  // namespace

std::string Store::MarkFamily() const { return MarkFamilyOf(id); }

std::string Store::InfoFamily() const { return InfoFamilyOf(id); }

absl::Status Store::CheckNotReset(CallOptions call) const {
  const absl::StatusOr<std::optional<Row>> format =
      sources.Get(kFormatRow, {}, call);
  if (!absl::IsNotFound(format.status())) {
    STOA_RETURN_IF_ERROR(format.status());
    if (IdIn(format->value_or(Row())) == id) return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      "the data set was reset meanwhile; start again to read everything anew");
}

absl::Status Store::Explain(absl::Status failure) const {
  if (!absl::IsNotFound(failure) && !absl::IsInvalidArgument(failure) &&
      !absl::IsAborted(failure)) {
    return failure;
  }
  const absl::Status reset = CheckNotReset();
  return absl::IsFailedPrecondition(reset) ? reset : failure;
}

absl::StatusOr<Store> EnsureStore(const Database& database,
                                  const StoreSpec& spec) {
  STOA_RETURN_IF_ERROR(spec.rows.Validate());
  STOA_RETURN_IF_ERROR(CheckNamesAreFree(database, spec));
  STOA_ASSIGN_OR_RETURN(Table sources,
                        EnsureTable(database, SourcesSchema(spec)));
  STOA_ASSIGN_OR_RETURN(const bool created, WriteFormatOnce(sources, spec));
  STOA_ASSIGN_OR_RETURN(const Row format, ReadFormat(sources, spec));
  const FamilySchema info = {InfoFamilyOf(IdIn(format))};
  STOA_ASSIGN_OR_RETURN(
      sources, EnsureTable(database, {SourcesSchema(spec).name, {info}}));
  TableSchema schema = spec.rows;
  schema.families.push_back({MarkFamilyOf(IdIn(format))});
  STOA_ASSIGN_OR_RETURN(Table rows, EnsureTable(database, schema));
  STOA_ASSIGN_OR_RETURN(Table rejects,
                        EnsureTable(database, {RejectsName(spec), {info}}));
  return Store{std::move(rows),    std::move(sources),
               std::move(rejects), std::string(IdIn(format)),
               SettingsIn(format), created};
}

absl::StatusOr<Store> OpenStore(const Database& database,
                                const StoreSpec& spec) {
  const auto open = [&](const std::string& name) -> absl::StatusOr<Table> {
    absl::StatusOr<Table> table = database.OpenTable(name);
    if (absl::IsNotFound(table.status())) return NoSuchDataSet(spec);
    return table;
  };
  STOA_ASSIGN_OR_RETURN(Table sources, open(SourcesSchema(spec).name));
  STOA_ASSIGN_OR_RETURN(const Row format, ReadFormat(sources, spec));
  STOA_ASSIGN_OR_RETURN(Table rows, open(spec.rows.name));
  STOA_ASSIGN_OR_RETURN(Table rejects, open(RejectsName(spec)));
  return Store{std::move(rows), std::move(sources), std::move(rejects),
               std::string(IdIn(format)), SettingsIn(format)};
}

// Taking the id away first, and its table last, keeps everybody from rows that
// have lost their progress, and from progress that has lost its rows.
absl::Status ResetStore(const Database& database, const StoreSpec& spec) {
  const absl::StatusOr<Table> sources =
      database.OpenTable(SourcesSchema(spec).name);
  if (absl::IsNotFound(sources.status())) return NoSuchDataSet(spec);
  STOA_RETURN_IF_ERROR(sources.status());
  STOA_ASSIGN_OR_RETURN(
      const WriteResult closed,
      sources->Mutate(RowMutation(kFormatRow)
                          .IfPresent(kFormatFamily, "version")
                          .DeleteColumn(kFormatFamily, "id")));
  if (!closed.applied) return NoSuchDataSet(spec);
  STOA_RETURN_IF_ERROR(Drop(database.admin(), spec.rows.name));
  STOA_RETURN_IF_ERROR(Drop(database.admin(), RejectsName(spec)));
  return Drop(database.admin(), sources->name());
}

}  // namespace stoa::apps::sink
