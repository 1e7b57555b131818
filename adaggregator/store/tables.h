#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/time_parser.h"
#include "apps/database.h"
#include "apps/sink/store.h"
#include "stoa/table.h"

// The stored format; docs/adaggregator.md describes it.
namespace stoa::ads {

// In Tables::hours.
inline constexpr char kCountFamily[] = "count";
inline constexpr char kImpressionColumn[] = "impression";
inline constexpr char kClickColumn[] = "click";

// Names a data set.
struct DataSetOptions {
  // Adds --db, with those for its login, and --table.
  void AddTo(apps::Command& command);
  // What a reader needs the right to read.
  std::vector<std::string> TableNames() const {
    return {table + "_hours", table + "_sources", table + "_rejects"};
  }

  apps::DatabaseOptions db;
  std::string table = "ad";  // Its tables' names start with this.
};

// One data set. apps/sink/progress.h reads its progress and its rejects.
struct Tables : apps::sink::Store {
  // To read, NOT_FOUND if nothing has created it. `align_to` is a time zone:
  // a new data set's hours follow it, and one whose hours do not is refused.
  static absl::StatusOr<Tables> Open(
      const DataSetOptions& options, apps::Access access,
      const std::optional<std::string>& align_to = std::nullopt);
  // The same, in a database that is already open.
  static absl::StatusOr<Tables> Open(
      const Database& database, const DataSetOptions& options,
      apps::Access access,
      const std::optional<std::string>& align_to = std::nullopt);
  // The first half of Open, which creates no data set.
  static absl::StatusOr<Database> OpenDatabase(
      const DataSetOptions& options, apps::Access access,
      const std::optional<std::string>& align_to);
  // Drops the counts, the progress and the rejects.
  static absl::Status Reset(const DataSetOptions& options);

  // The start of the hour that holds a time. Both are seconds since 1970.
  int64_t HourOf(int64_t time) const {
    return time - (time - hour_offset + kHourSeconds) % kHourSeconds;
  }

  Database database;
  Table hours;  // A row for each campaign and hour.
  // Hours start this many seconds after those of UTC: 1800 for UTC+5:30, and
  // 900 for UTC+5:45. It is fixed at creation, by --align-to.
  int64_t hour_offset = 0;
};

struct HourKey {
  // Returns nullopt for a key of another form.
  static std::optional<HourKey> Decode(absl::string_view key);

  void EncodeTo(std::string& key) const;
  std::string Encode() const;

  // It has no zero byte and an hour starts with one, so each campaign's rows
  // are adjacent even where campaigns have '_' in them.
  absl::string_view campaign;
  int64_t hour = 0;
};

}  // namespace stoa::ads
