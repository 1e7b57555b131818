#include "apps/sink/batch.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "apps/sink/rejects.h"
#include "apps/text.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr size_t kMaxWaitingRejects = 10'000;
constexpr int64_t kMaxWaitingRejectBytes = 8 << 20;
constexpr size_t kMaxReasonBytes = 1024;
constexpr int64_t kLoggedRejects = 20;

std::string ReasonOf(const absl::Status& problem) {
  return Displayable(problem.message().substr(0, kMaxReasonBytes));
}

}  // namespace

Batch::Batch(const Store& store, Decoder decoder, bool preaggregate)
    : store_(store),
      decoder_(std::move(decoder)),
      mutations_("stoa_sink_mutations_total", "Writes of the app's rows",
                 {{"table", store.rows.name()}}),
      rows_(store, preaggregate) {}

Batch::SourceId Batch::AddSource(const Checkpoint& source) {
  const SourceId id = rows_.AddSource(source.MarkName());
  if (id == std::ssize(sources_)) {
    const bool is_file = source.kind == SourceProgress::Kind::kFile;
    sources_.push_back({source.name + (is_file ? " line " : " offset ")});
  }
  return id;
}

bool Batch::Decode(const Record& record) {
  effects_.Clear();
  problem_ = decoder_(record, effects_);
  if (problem_.ok() && effects_.past_limits_) {
    problem_ = absl::InvalidArgumentError(
        "its row key is empty, or a key or value is too long");
  }
  if (!problem_.ok()) Reject(record, problem_);
  return !effects_.changes_.empty();
}

void Batch::Reject(const Record& record, absl::Status reason) {
  effects_.Clear();
  text_ = record.text;
  problem_ = std::move(reason);
}

void Batch::Ignore(absl::string_view label) {
  effects_.Clear();
  effects_.Label(label);
  problem_ = absl::OkStatus();
}

void Batch::Add(SourceId source, int64_t position, int64_t place) {
  Tally(source, place, sources_[source].summary);
  for (const Effects::Change& change : effects_.changes_) {
    const absl::string_view row = effects_.View(change.row);
    const absl::string_view column = effects_.View(change.column);
    if (change.is_set) {
      rows_.Set({source, position}, row, column, effects_.View(change.value));
    } else {
      rows_.Increment({source, position}, row, column, change.amount);
    }
  }
  if (problem_.ok()) return;
  LogIfRejected(source, place);
  rejects_.push_back(
      KeepReject(store_, rows_.mark_name(source), position,
                 absl::StrCat(sources_[source].place_prefix, place),
                 ReasonOf(problem_), text_));
  reject_bytes_ += rejects_.back().ByteSize();
}

void Batch::Tally(SourceId source, int64_t place, Summary& summary) const {
  Totals& totals = summary.totals;
  if (!problem_.ok()) {
    if (++totals.rejected == 1) summary.first_reject = Describe(source, place);
    return;
  }
  const bool counts = !effects_.changes_.empty();
  ++(counts ? totals.counted : totals.ignored);
  if (counts) totals.newest = std::max(totals.newest, effects_.time_);
  for (const Effects::Slice label : effects_.labels_) {
    (counts ? summary.counted : summary.ignored).Add(effects_.View(label));
  }
}

void Batch::LogIfRejected(SourceId source, int64_t place) {
  if (problem_.ok()) return;
  if (++rejects_logged_ <= kLoggedRejects) {
    Log(LogLevel::kWarning, "rejected %s", Describe(source, place));
  } else if (rejects_logged_ == kLoggedRejects + 1) {
    Log(LogLevel::kWarning,
        "more records are rejected; they are kept, but not logged");
  }
}

std::string Batch::Describe(SourceId source, int64_t place) const {
  return absl::StrCat(sources_[source].place_prefix, place, ": ",
                      ReasonOf(problem_));
}

bool Batch::full() const {
  return rows_.full() || rejects_.size() >= kMaxWaitingRejects ||
         reject_bytes_ >= kMaxWaitingRejectBytes;
}

absl::Status Batch::Write(CallOptions call) {
  for (const auto& result :
       store_.rejects.MutateBatch(std::exchange(rejects_, {}), call)) {
    STOA_RETURN_IF_ERROR(result.status());
  }
  STOA_ASSIGN_OR_RETURN(const int64_t mutations, rows_.Write(call));
  mutations_.Add(static_cast<double>(mutations));
  return absl::OkStatus();
}

void Batch::Clear() {
  rows_.Clear();
  rejects_.clear();
  reject_bytes_ = 0;
  for (Source& source : sources_) source.summary = {};
}

}  // namespace stoa::apps::sink
