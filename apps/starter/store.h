#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/data/typed_table.h"

namespace starter {

namespace data = ::stoa::apps::data;

inline constexpr char kTable[] = "starter:points";

// A metric's name, a time and tags. The salt spreads one busy metric over four
// regions, and scans still yield its points in the order of time.
using PointKey =
    data::Key<std::string, absl::Time, data::Salted<4, std::string>>;
using Points = data::TypedTable<PointKey>;
inline constexpr data::Column<double> kValue("point", "value");

struct Point {
  std::string name;
  std::string tags;  // Such as "host=a,zone=west", in any order.
  absl::Time time = absl::Now();
  std::optional<double> value;
};

struct Query {
  std::string name;
  std::string tags;  // A point must have these, and may have more.
  absl::Time from = absl::InfinitePast();
  absl::Time to = absl::InfiniteFuture();  // Exclusive.
  absl::Duration step;                     // Zero keeps all times apart.
};

// The points of one step.
struct Sample {
  absl::Time time;
  int64_t count = 0;
  double min = 0;
  double mean = 0;
  double max = 0;
};

absl::StatusOr<Points> EnsurePoints(const stoa::Database& database);
absl::StatusOr<Points> OpenPoints(const stoa::Database& database);

// Replaces any point with the same name, time and tags.
absl::Status Add(const Points& points, const Point& point);
// Oldest first. Steps that have no point are left out.
absl::StatusOr<std::vector<Sample>> Read(const Points& points,
                                         const Query& query);
std::string ToJson(const std::vector<Sample>& samples);

}  // namespace starter
