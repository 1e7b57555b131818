#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/synchronization/mutex.h"
#include "fsstore/transfer/local_folder.h"

namespace stoa::fsstore {

// What a copy does with what exists at its target.
enum class IfExists : uint8_t {
  kKeep,     // It stays as it is, and a file that differs is a problem.
  kUpdate,   // Put only: a file that differs gets a new version.
  kReplace,  // It takes the source's content, mode and time.
};

struct TransferOptions {
  IfExists if_exists = IfExists::kKeep;
  // Hears of each file or folder that is left out, with its path and the
  // reason. The rest of the tree is still copied.
  std::function<void(const absl::Status&)> on_problem =
      [](const absl::Status&) {};
  // These two are called from several threads at once.
  std::function<void(int64_t bytes)> on_progress = [](int64_t) {};
  // Once true, the transfer soon ends as CANCELLED.
  std::function<bool()> should_stop = [] { return false; };
};

struct TransferSummary {
  std::string target;   // Where the copy lies, for messages.
  int64_t files = 0;    // Created or replaced.
  int64_t bytes = 0;    // Of those files.
  int64_t folders = 0;  // Created.
  int64_t replaced_files = 0;
  int64_t kept_files = 0;  // They were there already, with the same content.
  int64_t problems = 0;
};

// What copying a tree needs in either direction: a bounded window of files that
// other threads copy, and an account of how they ended. For one thread.
class Transfer {
 public:
  using FileCopy = absl::AnyInvocable<absl::StatusOr<Effect>()>;

  Transfer(const TransferOptions& options, std::string target)
      : options_(options), summary_{.target = std::move(target)} {}
  ~Transfer();

  IfExists if_exists() const { return options_.if_exists; }

  // Waits for room, then has another thread run `copy`.
  void CopyFile(std::string path, int64_t size, FileCopy copy);
  // For `copy` to call with each piece. Fails if the transfer is to stop.
  absl::Status Advance(absl::string_view piece) const;
  // The next piece, through Advance.
  absl::StatusOr<absl::string_view> Next(Download& download) const;
  // Runs `finish` on this thread, once the files so far are done.
  void Then(absl::AnyInvocable<void()> finish) {
    AddStep(0, std::move(finish));
  }

  void CountFolder(Effect effect);
  // Returns status.ok(). An error that the next file would meet too, such as a
  // full disk, stops the transfer. Any other is a problem with `path` alone.
  bool Check(const absl::Status& status, absl::string_view path);

  // Whether to start no more calls.
  bool Stopped();
  // Finishes every step. Must be called.
  absl::StatusOr<TransferSummary> Finish();

 private:
  struct Step {
    int64_t bytes;
    absl::AnyInvocable<void()> finish;
  };

  using Job = std::packaged_task<absl::StatusOr<Effect>()>;

  void AddStep(int64_t bytes, absl::AnyInvocable<void()> finish);
  void FinishOldest();
  void CountFile(Effect effect, int64_t bytes);
  void Work();
  bool HasNews() const ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return ending_ || !jobs_.empty();
  }

  const TransferOptions& options_;
  std::deque<Step> steps_;
  int64_t step_bytes_ = 0;
  TransferSummary summary_;
  absl::Status stop_reason_;
  std::vector<std::thread> workers_;

  absl::Mutex mu_;
  std::deque<Job> jobs_ ABSL_GUARDED_BY(mu_);
  bool ending_ ABSL_GUARDED_BY(mu_) = false;
};

// The name that the last part of a path gives a copy: "b" for "a/b" and "a/b/".
// Empty for "/", "a/." and "..", which stand for what a folder holds.
absl::string_view LastName(absl::string_view path);

// Whether `target` is spelled so that it cannot name a new copy of a `type`:
// "a/." for any, and "a/" for a file.
bool MustBeFolder(absl::string_view target, NodeType type);

}  // namespace stoa::fsstore
