#include "adaggregator/store/tables.h"

#include <iostream>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/text.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr char kFormatRow[] = "format";  // In Tables::sources.
constexpr size_t kHourSuffixBytes = 1 + sizeof(int64_t);

absl::Status NothingCounted(absl::string_view address) {
  return absl::NotFoundError(absl::StrCat(
      address, " holds no ad counts; 'import' or 'consume' puts them there"));
}

// Says so when it starts the counts: a mistyped --db must not pass unnoticed.
absl::Status WriteFormatOnce(const Table& sources, absl::string_view address) {
  const auto id = absl::Uniform<uint64_t>(absl::BitGen());
  STOA_ASSIGN_OR_RETURN(
      const WriteResult written,
      sources.Mutate(
          RowMutation(kFormatRow)
              .IfAbsent(kInfoFamily, "version")
              .Set(kInfoFamily, "version", EncodeInt64(kFormatVersion))
              .Set(kInfoFamily, "id", absl::StrFormat("%016x", id))));
  if (written.applied) {
    std::cerr << "adaggregator: starting new ad counts in " +
                     Displayable(address) + "\n";
  }
  return absl::OkStatus();
}

}  // namespace

void DataSetOptions::AddTo(apps::Command& command) {
  db.AddTo(command);
  command.Option("--table", table, "Keeps data sets in one database apart")
      .ValueName("NAME");
}

absl::StatusOr<Tables> Tables::Open(const DataSetOptions& options,
                                    apps::Access access) {
  STOA_ASSIGN_OR_RETURN(const Database database,
                        apps::OpenDatabase(options.db, access));
  return Open(database, options, access);
}

absl::StatusOr<Tables> Tables::Open(const Database& database,
                                    const DataSetOptions& options,
                                    apps::Access access) {
  const std::string& address = options.db.address;
  const bool create = access != apps::Access::kRead;
  const auto open = [&](const TableSchema& schema) -> absl::StatusOr<Table> {
    if (create) return apps::EnsureTable(database, schema);
    absl::StatusOr<Table> table = database.OpenTable(schema.name);
    if (absl::IsNotFound(table.status())) return NothingCounted(address);
    return table;
  };
  STOA_ASSIGN_OR_RETURN(Table sources,
                        open({options.table + "_sources", {{kInfoFamily}}}));
  if (create) STOA_RETURN_IF_ERROR(WriteFormatOnce(sources, address));
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> format,
                        sources.Get(kFormatRow));
  if (!format) return NothingCounted(address);
  const int64_t version = format->Int64(kInfoFamily, "version").value_or(0);
  if (version != kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the ad counts in %s have format version %d, and this program reads "
        "version %d",
        address, version, kFormatVersion));
  }
  STOA_ASSIGN_OR_RETURN(Table hours, open({options.table + "_hours",
                                           {{kCountFamily}, {kMarkFamily}}}));
  STOA_ASSIGN_OR_RETURN(Table rejects,
                        open({options.table + "_rejects", {{kInfoFamily}}}));
  return Tables{{hours, std::move(sources), std::move(rejects),
                 std::string(format->Value(kInfoFamily, "id").value_or(""))},
                database,
                hours};
}

std::optional<HourKey> HourKey::Decode(absl::string_view key) {
  if (key.size() <= kHourSuffixBytes) return std::nullopt;
  const size_t split = key.size() - kHourSuffixBytes;
  if (key[split] != '_') return std::nullopt;
  return HourKey{key.substr(0, split), LoadBigEndian<int64_t>(&key[split + 1])};
}

void HourKey::EncodeTo(std::string& key) const {
  key.resize(campaign.size() + kHourSuffixBytes);
  char* suffix = key.data() + campaign.copy(key.data(), campaign.size());
  *suffix = '_';
  StoreBigEndian<int64_t>(hour, suffix + 1);
}

std::string HourKey::Encode() const {
  std::string key;
  EncodeTo(key);
  return key;
}

}  // namespace stoa::ads
