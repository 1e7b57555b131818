#include "fsstore/transfer/transfer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "fsstore/store/names.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

// Enough to share each sync of the log among many files.
constexpr size_t kMaxWorkers = 16;
constexpr size_t kMaxSteps = 256;
// A file counts with as much of it as may be in memory at once.
constexpr int64_t kMaxStepBytes = 24 << 20;
constexpr int64_t kMaxBytesOfAFile = 10 << 20;

bool EndsTransfer(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsResourceExhausted(status) || absl::IsCancelled(status);
}

absl::Status Interrupted() { return absl::CancelledError("interrupted"); }

}  // namespace

Transfer::~Transfer() {
  {
    const absl::MutexLock lock(&mu_);
    ending_ = true;
  }
  for (std::thread& worker : workers_) worker.join();
}

void Transfer::CopyFile(std::string path, int64_t size, FileCopy copy) {
  Job job(std::move(copy));
  AddStep(
      std::min(size, kMaxBytesOfAFile),
      [this, path = std::move(path), size, done = job.get_future()]() mutable {
        const absl::StatusOr<Effect> effect = done.get();
        if (Check(effect.status(), path)) CountFile(*effect, size);
      });
  if (workers_.size() < kMaxWorkers) workers_.emplace_back([this] { Work(); });
  const absl::MutexLock lock(&mu_);
  jobs_.push_back(std::move(job));
}

void Transfer::Work() {
  while (true) {
    Job job;
    {
      const absl::MutexLock lock(&mu_,
                                 absl::Condition(this, &Transfer::HasNews));
      if (jobs_.empty()) return;
      job = std::move(jobs_.front());
      jobs_.pop_front();
    }
    job();
  }
}

absl::Status Transfer::Advance(absl::string_view piece) const {
  options_.on_progress(std::ssize(piece));
  return options_.should_stop() ? Interrupted() : absl::OkStatus();
}

absl::StatusOr<absl::string_view> Transfer::Next(Download& download) const {
  STOA_ASSIGN_OR_RETURN(const absl::string_view piece, download.Next());
  STOA_RETURN_IF_ERROR(Advance(piece));
  return piece;
}

void Transfer::AddStep(int64_t bytes, absl::AnyInvocable<void()> finish) {
  while (!steps_.empty() &&
         (steps_.size() >= kMaxSteps || step_bytes_ + bytes > kMaxStepBytes)) {
    FinishOldest();
  }
  steps_.push_back({bytes, std::move(finish)});
  step_bytes_ += bytes;
}

void Transfer::FinishOldest() {
  steps_.front().finish();
  step_bytes_ -= steps_.front().bytes;
  steps_.pop_front();
}

void Transfer::CountFile(Effect effect, int64_t bytes) {
  if (effect == Effect::kKept) {
    ++summary_.kept_files;
    return;
  }
  ++summary_.files;
  summary_.bytes += bytes;
  if (effect == Effect::kReplaced) ++summary_.replaced_files;
}

void Transfer::CountFolder(Effect effect) {
  if (effect == Effect::kCreated) ++summary_.folders;
}

bool Transfer::Check(const absl::Status& status, absl::string_view path) {
  if (status.ok()) return true;
  const absl::Status problem = WithContext(status, Shown(path));
  if (EndsTransfer(status)) {
    stop_reason_.Update(problem);
  } else {
    ++summary_.problems;
    options_.on_problem(problem);
  }
  return false;
}

bool Transfer::Stopped() {
  if (stop_reason_.ok() && options_.should_stop()) stop_reason_ = Interrupted();
  return !stop_reason_.ok();
}

absl::StatusOr<TransferSummary> Transfer::Finish() {
  while (!steps_.empty()) FinishOldest();
  if (stop_reason_.ok()) return summary_;
  return absl::Status(
      stop_reason_.code(),
      absl::StrFormat("%s; the files at %s are whole, and copying SOURCE/. "
                      "there adds those that a folder still lacks",
                      stop_reason_.message(), summary_.target));
}

absl::string_view LastName(absl::string_view path) {
  while (absl::ConsumeSuffix(&path, "/")) {
  }
  const absl::string_view name = path.substr(path.rfind('/') + 1);
  return name == "." || name == ".." ? "" : name;
}

bool MustBeFolder(absl::string_view target, NodeType type) {
  return LastName(target).empty() ||
         (absl::EndsWith(target, "/") && type == NodeType::kFile);
}

}  // namespace stoa::fsstore
