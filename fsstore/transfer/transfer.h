#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fsstore/store/node.h"

namespace stoa::fsstore {

// Deeper folders are left out. Each level holds up to two file descriptors.
inline constexpr int kMaxTreeDepth = 256;

struct TransferOptions {
  // Whether what exists at the target takes the source's content, mode and
  // time. If not, it stays as it is, and a file that differs is a problem.
  bool replace = false;
  // Hears of each file or folder that is left out, with its path and the
  // reason. The rest of the tree is still copied.
  std::function<void(const absl::Status&)> on_problem =
      [](const absl::Status&) {};
  // Once true, the calls in flight finish and the transfer is CANCELLED.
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

// What copying a tree needs in either direction: a bounded window of calls in
// flight, and an account of how they ended. For one thread.
class Transfer {
 public:
  Transfer(const TransferOptions& options, std::string target)
      : options_(options), summary_{.target = std::move(target)} {}

  bool replaces() const { return options_.replace; }

  // Finishes the oldest steps until one with this much content fits.
  void MakeRoom(int64_t bytes);
  // `finish` waits for a call that has started. Steps finish in this order.
  void AddStep(int64_t bytes, absl::AnyInvocable<void()> finish);

  void CountFile(Effect effect, int64_t bytes);
  void CountFolder(Effect effect);
  // Returns status.ok(). An error that the next file would meet too, such as a
  // full disk, stops the transfer. Any other is a problem with `path` alone.
  bool Check(const absl::Status& status, absl::string_view path);
  // Whether to enter a folder this far below the top; reports it if not.
  bool CheckDepth(int depth, absl::string_view path);

  // Whether to start no more calls.
  bool Stopped();
  // Finishes every step. Must be called.
  absl::StatusOr<TransferSummary> Finish();

 private:
  struct Step {
    int64_t bytes;
    absl::AnyInvocable<void()> finish;
  };

  void FinishOldest();

  const TransferOptions& options_;
  std::deque<Step> steps_;
  int64_t step_bytes_ = 0;
  TransferSummary summary_;
  absl::Status stop_reason_;
};

// The name that the last part of a path gives a copy: "b" for "a/b" and "a/b/".
// Empty for "/", "a/." and "..", which stand for what a folder holds.
absl::string_view LastName(absl::string_view path);

// Whether `target` is spelled so that it cannot name a new copy of a `type`:
// "a/." for any, and "a/" for a file.
bool MustBeFolder(absl::string_view target, NodeType type);

}  // namespace stoa::fsstore
