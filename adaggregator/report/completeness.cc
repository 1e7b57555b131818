#include "adaggregator/report/completeness.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace stoa::ads {
namespace {

constexpr size_t kMaxGaps = 10;

std::string Several(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace

Completeness Completeness::Of(const apps::sink::Progress& progress) {
  Completeness result = {.gaps = progress.Gaps(),
                         .lag = progress.lag(),
                         .rejected = progress.totals.rejected};
  if (const size_t gaps = result.gaps.size(); gaps > kMaxGaps) {
    result.gaps.resize(kMaxGaps);
    result.gaps.push_back(absl::StrCat("and ", gaps - kMaxGaps, " more"));
  }
  for (const apps::sink::SourceProgress& source : progress.sources) {
    if (source.kind != apps::sink::SourceProgress::Kind::kPartition) continue;
    if (source.unreached) continue;
    const int64_t seen = absl::ToUnixSeconds(source.seen);
    result.as_of = std::min(seen, result.as_of.value_or(seen));
  }
  if (progress.totals.newest != absl::InfinitePast()) {
    result.newest_event = absl::ToUnixSeconds(progress.totals.newest);
  }
  return result;
}

Completeness::State Completeness::state() const {
  if (!gaps.empty()) return State::kIncomplete;
  return lag > 0 ? State::kBehind : State::kComplete;
}

absl::string_view Completeness::StateName() const {
  if (state() == State::kIncomplete) return "incomplete";
  return state() == State::kBehind ? "behind" : "complete";
}

std::string Completeness::Summary(const Calendar& calendar) const {
  std::vector<std::string> parts;
  if (!gaps.empty()) {
    parts.push_back("the counts are incomplete: " + absl::StrJoin(gaps, "; "));
  }
  const std::string then = as_of ? calendar.TimeText(*as_of) : "";
  if (lag > 0) {
    parts.push_back(absl::StrCat("the counts were ", Several(lag, "offset"),
                                 " behind Kafka at ", then));
  } else if (gaps.empty()) {
    parts.push_back(as_of ? "the counts are complete as of " + then
                          : "the counts are complete for what was imported");
  }
  if (newest_event) {
    parts.push_back("the newest event is of " +
                    calendar.TimeText(*newest_event));
  }
  if (rejected > 0) {
    parts.push_back("'rejects' lists " + Several(rejected, "malformed event"));
  }
  return absl::StrJoin(parts, "; ");
}

}  // namespace stoa::ads
