#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/engine/cursor.h"
#include "db/engine/memstore/memstore.h"
#include "db/engine/region_schema.h"
#include "db/engine/write/write_answer.h"
#include "db/model/requests.h"

namespace stoa {

// One write, as the log holds it. The views point into the record's bytes.
struct LogRecord {
  RegionId region = 0;
  uint64_t epoch = 0;
  // Of the first cell; the others count on from it. A write without cells takes
  // one number too.
  Sequence sequence = 0;
  uint64_t schema_version = 0;
  Timestamp stamp = 0;

  // The retry record, unless `call.client` is 0.
  CallId call;
  absl::string_view row;
  WriteAnswer answer;

  CellBlock cells;

  struct Added {
    Sequence last = 0;  // The last number that the write takes.
    int64_t bytes = 0;
  };
  // Copies the cells to the MemStores of the schema's families.
  Added AddTo(const RegionSchema& schema,
              absl::Span<MemStore* const> stores) const;

  // The record is these bytes followed by those of `cells`.
  void AppendHead(std::string& to) const;
  static absl::StatusOr<LogRecord> Decode(absl::string_view bytes);
};

}  // namespace stoa
