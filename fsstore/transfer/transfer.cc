#include "fsstore/transfer/transfer.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "fsstore/store/names.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

// Enough calls to share each sync of the log among many files.
constexpr size_t kMaxSteps = 256;
constexpr int64_t kMaxStepBytes = 32 << 20;

bool EndsTransfer(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsResourceExhausted(status) || absl::IsCancelled(status);
}

}  // namespace

void Transfer::MakeRoom(int64_t bytes) {
  while (!steps_.empty() &&
         (steps_.size() >= kMaxSteps || step_bytes_ + bytes > kMaxStepBytes)) {
    FinishOldest();
  }
}

void Transfer::AddStep(int64_t bytes, absl::AnyInvocable<void()> finish) {
  MakeRoom(bytes);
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

bool Transfer::CheckDepth(int depth, absl::string_view path) {
  return depth <= kMaxTreeDepth ||
         Check(absl::InvalidArgumentError(absl::StrFormat(
                   "it lies more than %d folders deep", kMaxTreeDepth)),
               path);
}

bool Transfer::Stopped() {
  if (stop_reason_.ok() && options_.should_stop()) {
    stop_reason_ = absl::CancelledError("interrupted");
  }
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
