#pragma once

#include "db/engine/write/log_record.h"

namespace stoa {

// Is told of a region's writes. Neither call may block.
class WriteTap {
 public:
  virtual ~WriteTap() = default;

  // In order, under the writer's lock, and before the write is durable. `last`
  // is the last sequence number that it takes.
  virtual void OnWrite(const LogRecord& record, Sequence last) = 0;
  // The read point has risen. This can come after the region has gone.
  virtual void OnVisible() = 0;
};

}  // namespace stoa
