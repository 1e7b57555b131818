#include "adaggregator/store/tables.h"

#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "adaggregator/text.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr int64_t kFormatVersion = 1;
constexpr char kVersionSetting[] = "version";
constexpr char kHourOffsetSetting[] = "hour_offset";
constexpr size_t kHourSuffixBytes = 1 + sizeof(int64_t);
constexpr absl::Duration kHalfYear = absl::Hours(183 * 24);

apps::sink::StoreSpec SpecOf(const DataSetOptions& options,
                             int64_t hour_offset = 0) {
  return {.name = options.table,
          .rows = {options.table + "_hours", {{kCountFamily}}},
          .settings = {{kVersionSetting, kFormatVersion},
                       {kHourOffsetSetting, hour_offset}}};
}

// Such as "./data" or "./data under --table spring".
std::string Describe(const DataSetOptions& options) {
  std::string address = Displayable(options.db.address);
  if (options.table == DataSetOptions().table) return address;
  return absl::StrCat(address, " under --table ", Displayable(options.table));
}

absl::Status ExplainAbsence(absl::Status failure,
                            const DataSetOptions& options) {
  if (!absl::IsNotFound(failure)) return failure;
  return absl::NotFoundError(absl::StrCat(Describe(options),
                                          " holds no ad counts; 'import' or "
                                          "'consume' puts them there"));
}

// How long after those of UTC the zone's hours start nowadays.
absl::StatusOr<int64_t> HourOffsetOf(const std::optional<std::string>& name) {
  if (!name) return 0;
  STOA_ASSIGN_OR_RETURN(const absl::TimeZone zone,
                        LoadZone(*name, "--align-to"));
  const auto offset_at = [&zone](absl::Time time) {
    return (kHourSeconds - zone.At(time).offset % kHourSeconds) % kHourSeconds;
  };
  const absl::Time now = absl::Now();
  for (const absl::Duration later :
       {kHalfYear / 2, kHalfYear, -kHalfYear / 2}) {
    if (offset_at(now + later) == offset_at(now)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the clocks of ", Quoted(*name),
                     " change by part of an hour; give --align-to an offset, "
                     "such as UTC+11"));
  }
  return offset_at(now);
}

}  // namespace

void DataSetOptions::AddTo(apps::Command& command) {
  db.AddTo(command);
  command.Option("--table", table, "Keeps data sets in one database apart")
      .ValueName("NAME");
}

absl::StatusOr<Database> Tables::OpenDatabase(
    const DataSetOptions& options, apps::Access access,
    const std::optional<std::string>& align_to) {
  // A mistake in the options must not leave a new database behind.
  STOA_RETURN_IF_ERROR(HourOffsetOf(align_to).status());
  STOA_RETURN_IF_ERROR(WithContext(SpecOf(options).rows.Validate(), "--table"));
  return apps::OpenDatabase(options.db, access);
}

absl::StatusOr<Tables> Tables::Open(
    const DataSetOptions& options, apps::Access access,
    const std::optional<std::string>& align_to) {
  STOA_ASSIGN_OR_RETURN(const Database database,
                        OpenDatabase(options, access, align_to));
  return Open(database, options, access, align_to);
}

absl::StatusOr<Tables> Tables::Open(
    const Database& database, const DataSetOptions& options,
    apps::Access access, const std::optional<std::string>& align_to) {
  STOA_ASSIGN_OR_RETURN(const int64_t wanted_offset, HourOffsetOf(align_to));
  const apps::sink::StoreSpec spec = SpecOf(options, wanted_offset);
  const bool create =
      access == apps::Access::kWrite || access == apps::Access::kLongRunning;
  absl::StatusOr<Store> store = create ? apps::sink::EnsureStore(database, spec)
                                       : apps::sink::OpenStore(database, spec);
  if (!store.ok())
    return create ? store.status() : ExplainAbsence(store.status(), options);
  // A mistyped --db or --table must not pass unnoticed.
  if (store->created) {
    std::cerr << "adaggregator: starting new ad counts in " +
                     Describe(options) + "\n";
  }

  const int64_t version = store->settings[kVersionSetting];
  if (version != kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the ad counts in %s have format version %d, and this program reads "
        "version %d",
        Describe(options), version, kFormatVersion));
  }
  const int64_t hour_offset = store->settings[kHourOffsetSetting];
  if (align_to && hour_offset != wanted_offset) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the hours in %s start at minute %d of UTC, and those of %s at minute "
        "%d; leave out --align-to, or give another --table",
        Describe(options), hour_offset / 60, Quoted(*align_to),
        wanted_offset / 60));
  }
  return Tables{*store, database, store->rows, hour_offset};
}

absl::Status Tables::Reset(const DataSetOptions& options) {
  STOA_ASSIGN_OR_RETURN(const Database database,
                        apps::OpenDatabase(options.db, apps::Access::kRead));
  return ExplainAbsence(apps::sink::ResetStore(database, SpecOf(options)),
                        options);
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
