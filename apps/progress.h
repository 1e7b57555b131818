#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/time/time.h"

namespace stoa::apps {

struct ProgressOptions {
  std::string label;  // Any text, such as a file's name.
  std::string unit;   // What is counted, such as "files". If empty, bytes.
  std::optional<int64_t> total;
  int64_t done = 0;  // By an earlier run. It does not count toward the rate.
};

// A bar on standard error, if that is a terminal and the work takes more than a
// moment. It is gone again once this object is. Thread-safe, and cheap enough
// for an inner loop.
//
//   Progress progress({.label = path, .total = size});
//   while (...) progress.Add(piece.size());
class Progress {
 public:
  explicit Progress(ProgressOptions options);
  ~Progress();

  void Add(int64_t amount);
  void Set(int64_t done);
  void SetTotal(int64_t total);
  void SetLabel(std::string label);
  // Wipes the bar, so that a line can be printed. It comes back by itself.
  void Clear();

 private:
  class Bar;
  std::unique_ptr<Bar> bar_;  // Null with no terminal.
};

// What the bar shows once `done` is reached, in at most `columns` columns.
std::string ProgressLine(const ProgressOptions& options, int64_t done,
                         absl::Duration elapsed, int columns);

// Such as "512 B" or "1.5 MB". A KB is 1024 bytes.
std::string ReadableBytes(double bytes);

}  // namespace stoa::apps
