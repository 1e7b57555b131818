#include "adaggregator/aggregator.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "adaggregator/text.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr size_t kMaxWaitingRejects = 10'000;
constexpr int64_t kLoggedRejects = 20;
constexpr size_t kMaxIgnoredTypes = 50;
constexpr size_t kMaxTypeBytes = 80;

std::string ListTypes(const Summary& summary) {
  return absl::StrJoin(summary.ignored, " ", [](std::string* out, auto& type) {
    absl::StrAppend(out, Displayable(type.first), "=", type.second);
  });
}

void Ignore(absl::string_view type, Summary& summary) {
  const std::string_view name(type.data(),
                              std::min(type.size(), kMaxTypeBytes));
  if (const auto known = summary.ignored.find(name);
      known != summary.ignored.end()) {
    ++known->second;
  } else {
    const bool room = summary.ignored.size() < kMaxIgnoredTypes;
    ++summary.ignored[room ? std::string(name) : "(others)"];
  }
}

}  // namespace

std::string Summary::ToString() const {
  int64_t all_ignored = 0;
  for (const auto& [type, count] : ignored) all_ignored += count;
  std::string text = absl::StrFormat(
      "counted %d (impression=%d click=%d), ignored %d", applied.events,
      applied.impressions, applied.clicks, all_ignored);
  if (all_ignored > 0) absl::StrAppend(&text, " (", ListTypes(*this), ")");
  absl::StrAppend(&text, ", rejected ", rejected);
  if (applied.repeats > 0) {
    absl::StrAppend(&text, ", skipped ", applied.repeats, " already read");
  }
  return text;
}

Aggregator::SourceId Aggregator::AddSource(const Checkpoint& source) {
  return counters_.AddSource(source.MarkName());
}

void Aggregator::Add(SourceId source, int64_t position, const Event& event) {
  if (event.counts()) {
    counters_.Add(source, position, event);
  } else {
    Ignore(event.ignored_type, summary_);
  }
}

void Aggregator::AddReject(SourceId source, int64_t position,
                           const Reject& reject) {
  rejects_.push_back(KeepReject(counters_.mark_name(source), position, reject));
  NoteReject(reject);
}

void Aggregator::NoteReject(const Reject& reject) {
  if (++summary_.rejected == 1) {
    first_problem_ = absl::StrCat(reject.where, ": ", reject.reason);
  }
  if (summary_.rejected <= kLoggedRejects) {
    Log(LogLevel::kWarning, "rejected %s: %s", reject.where, reject.reason);
  } else if (summary_.rejected == kLoggedRejects + 1) {
    Log(LogLevel::kWarning,
        "more events are rejected; 'adaggregator rejects' lists them");
  }
}

bool Aggregator::full() const {
  return counters_.full() || rejects_.size() >= kMaxWaitingRejects;
}

absl::Status Aggregator::Commit() {
  for (const auto& result :
       tables_.rejects.MutateBatch(std::exchange(rejects_, {}))) {
    STOA_RETURN_IF_ERROR(result.status());
  }
  STOA_ASSIGN_OR_RETURN(const Applied applied,
                        counters_.ApplyTo(tables_.hours));
  summary_.applied += applied;
  committed_summary_ = summary_;
  return absl::OkStatus();
}

void Aggregator::Discard() {
  counters_.Clear();
  rejects_.clear();
  summary_ = committed_summary_;
}

absl::Status Aggregator::NothingCounts() const {
  std::string cause = "there are no events";
  if (summary_.rejected > 0) {
    cause = first_problem_;
  } else if (!summary_.ignored.empty()) {
    cause = "no event's type is impression or click: " + ListTypes(summary_);
  }
  return absl::InvalidArgumentError("nothing could be counted: " + cause);
}

}  // namespace stoa::ads
