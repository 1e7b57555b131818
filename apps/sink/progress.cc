#include "apps/sink/progress.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "apps/sink/checkpoint.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

std::string DescribeLoss(const SourceProgress& source) {
  int64_t offsets = 0;
  std::vector<std::string> ranges;
  for (const Range& range : source.lost) {
    offsets += range.size();
    ranges.push_back(absl::StrCat(range.start, " to ", range.end - 1));
  }
  return absl::StrFormat("%s lost %d offsets before they were counted: %s",
                         source.name, offsets, absl::StrJoin(ranges, ", "));
}

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  counted += other.counted;
  ignored += other.ignored;
  rejected += other.rejected;
  newest = std::max(newest, other.newest);
  return *this;
}

int64_t Progress::lag() const {
  int64_t lag = 0;
  for (const SourceProgress& source : sources) lag += source.lag();
  return lag;
}

std::vector<std::string> Progress::Gaps() const {
  std::vector<std::string> gaps;
  for (const SourceProgress& source : sources) {
    if (!source.lost.empty()) gaps.push_back(DescribeLoss(source));
    if (!source.stopped.empty()) {
      gaps.push_back(
          absl::StrCat(source.name, " is stopped: ", source.stopped));
    }
    if (source.unreached) {
      gaps.push_back("no broker has answered for " + source.name);
    }
    if (source.unfinished) {
      gaps.push_back(absl::StrFormat(
          "the import of %s has not finished; it has read %d records",
          source.name, source.next));
    }
  }
  return gaps;
}

absl::StatusOr<Progress> ReadProgress(const Store& store) {
  STOA_ASSIGN_OR_RETURN(std::vector<Checkpoint> checkpoints,
                        ListCheckpoints(store, /*key_prefix=*/""));
  Progress progress;
  for (SourceProgress& source : checkpoints) {
    progress.totals += source.totals;
    progress.sources.push_back(std::move(source));
  }
  return progress;
}

}  // namespace stoa::apps::sink
