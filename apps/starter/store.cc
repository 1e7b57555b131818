#include "store.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace starter {
namespace {

constexpr size_t kMaxSamples = 100'000;

data::Declaration Declare() {
  return {.schema = {.name = kTable, .families = {{"point"}}}, .version = 1};
}

std::set<absl::string_view> SplitTags(absl::string_view text) {
  std::set<absl::string_view> tags;
  for (const auto tag : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    tags.insert(absl::StripAsciiWhitespace(tag));
  }
  return tags;
}

absl::Time StartOfStep(absl::Time time, absl::Duration step) {
  if (step == absl::ZeroDuration()) return time;
  return absl::UnixEpoch() + absl::Floor(time - absl::UnixEpoch(), step);
}

}  // namespace

absl::StatusOr<Points> EnsurePoints(const stoa::Database& database) {
  return Points::Ensure(database, Declare());
}

absl::StatusOr<Points> OpenPoints(const stoa::Database& database) {
  return Points::Open(database, Declare());
}

absl::Status Add(const Points& points, const Point& point) {
  if (point.name.empty() || !point.value || !std::isfinite(*point.value)) {
    return absl::InvalidArgumentError(
        "a point needs a name and a finite value");
  }
  const std::string tags = absl::StrJoin(SplitTags(point.tags), ",");
  return points.Apply({point.name, point.time, tags}, kValue.Set(*point.value));
}

absl::StatusOr<std::vector<Sample>> Read(const Points& points,
                                         const Query& query) {
  if (query.name.empty() || query.from > query.to) {
    return absl::InvalidArgumentError("a query needs a name, and from <= to");
  }
  const auto wanted = SplitTags(query.tags);
  const auto range =
      PointKey::Prefix(query.name).From(query.from).Before(query.to);
  std::vector<Sample> samples;
  for (const auto& point : points.Scan(range)) {
    if (!point.ok()) return point.status();
    const auto& [name, time, tags] = point->key();
    if (!std::ranges::includes(SplitTags(tags), wanted)) continue;
    STOA_ASSIGN_OR_RETURN(const double value, point->Get(kValue));

    const absl::Time start = StartOfStep(time, query.step);
    if (samples.empty() || samples.back().time != start) {
      if (samples.size() == kMaxSamples) {
        return absl::InvalidArgumentError(
            "over 100,000 samples: narrow the range or lengthen the step");
      }
      samples.push_back({.time = start, .min = value, .max = value});
    }
    Sample& sample = samples.back();
    ++sample.count;
    sample.min = std::min(sample.min, value);
    sample.max = std::max(sample.max, value);
    sample.mean += value / sample.count - sample.mean / sample.count;
  }
  return samples;
}

std::string ToJson(const std::vector<Sample>& samples) {
  const auto format = [](std::string* out, const Sample& sample) {
    absl::StrAppendFormat(
        out, R"({"time":"%s","count":%d,"min":%.15g,"mean":%.15g,"max":%.15g})",
        absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", sample.time,
                         absl::UTCTimeZone()),
        sample.count, sample.min, sample.mean, sample.max);
  };
  return "[" + absl::StrJoin(samples, ",\n ", format) + "]\n";
}

}  // namespace starter
