#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/database.h"
#include "stoa/table.h"

// The stored format; docs/adaggregator.md describes it.
namespace stoa::ads {

inline constexpr int64_t kFormatVersion = 1;

// In Tables::hours.
inline constexpr char kCountFamily[] = "count";
inline constexpr char kImpressionColumn[] = "impression";
inline constexpr char kClickColumn[] = "click";
inline constexpr char kMarkFamily[] = "mark";  // A column for each source.
// In the other tables.
inline constexpr char kInfoFamily[] = "info";

struct Tables {
  // With Access::kRead, NOT_FOUND if nothing has created them.
  static absl::StatusOr<Tables> Open(const apps::DatabaseOptions& db,
                                     apps::Access access);

  Table hours;     // A row for each campaign and hour.
  Table sources;   // A row for each file and topic partition.
  Table rejects;   // A row for each malformed event.
  std::string id;  // Random, and so different in each database.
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
