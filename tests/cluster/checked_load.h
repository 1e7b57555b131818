#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "stoa/database.h"

namespace stoa::test {

// Writes, reads and scans a table of its own, from two clients, and fails the
// test at the first call that fails or gives a wrong answer. Meanwhile it has
// the table flushed, split, compacted and merged; only those calls may fail.
//
// A writer's step N adds 1 to its counter in family "a" and puts N beside it in
// "b", writes a new row, and adds 1 to a counter that all writers share.
class CheckedLoad {
 public:
  static constexpr char kTable[] = "load";
  static constexpr char kSharedRow[] = "shared";

  explicit CheckedLoad(const std::string& address,
                       const OpenOptions& options = {});
  ~CheckedLoad() { Stop(); }

  // Waits until every writer and reader has finished a step that began after
  // this call.
  void AwaitProgress() const;
  // The same for a flush, a split, a compaction and a merge.
  void AwaitReshaping() const;

  // Waits for the steps in progress.
  void Stop();
  // After Stop: the table has what was acknowledged, and nothing else.
  void ExpectAllIn(const Database& database) const;

 private:
  static constexpr int kWriters = 4;
  using Counts = std::array<int64_t, kWriters>;

  void Repeat(absl::Duration pause, std::atomic<int64_t>& steps,
              std::function<absl::Status()> step);
  absl::Status Write(int writer);
  absl::Status GetCounters(const Table& table) const;
  absl::Status ScanCounters(const Table& table) const;
  absl::Status CheckCounter(int writer, const Row& row, int64_t least) const;
  Counts Acknowledged() const;
  absl::Status Reshape();
  absl::Status MergeAnyTwo();

  const Database database_;
  const Table table_;
  const Table second_clients_table_;

  std::array<std::atomic<int64_t>, kWriters> writer_steps_ = {};
  std::array<std::atomic<int64_t>, kWriters> acknowledged_ = {};
  std::array<std::atomic<int64_t>, 3> reader_steps_ = {};
  std::atomic<int64_t> reshape_attempts_ = 0;
  std::atomic<int64_t> reshapes_ = 0;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace stoa::test
