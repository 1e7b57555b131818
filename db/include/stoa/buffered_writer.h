#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "stoa/mutation.h"
#include "stoa/table.h"

namespace stoa {

struct BufferedWriterOptions {
  int64_t max_buffered_bytes = 8 << 20;
  int max_buffered_mutations = 4096;
  CallOptions call;
};

// Streams mutations into a table without waiting for each one. Mutations of one
// row apply in the order given. Safe to call from many threads.
class BufferedWriter {
 public:
  explicit BufferedWriter(Table table, BufferedWriterOptions options = {});
  // Waits for what is buffered, and logs any failure that no call has returned.
  ~BufferedWriter();
  BufferedWriter(const BufferedWriter&) = delete;
  BufferedWriter& operator=(const BufferedWriter&) = delete;

  // Blocks while the buffer is full. After an earlier mutation has failed, it
  // takes no more and returns that failure, until Flush has reported it.
  absl::Status Add(RowMutation mutation);

  // Waits for everything added so far. An error names the first row that failed
  // since the last Flush, as Table::Apply would, and how many others did.
  absl::Status Flush();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace stoa
