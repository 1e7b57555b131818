#pragma once

#include <iterator>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "stoa/query.h"
#include "stoa/row.h"

namespace stoa {

// The rows of a scan, fetched as they are iterated; for one thread and one
// pass. An error is the last item. Dropping the stream ends the scan.
//
//   for (const absl::StatusOr<Row>& row : table.Scan({.prefix = "a"})) {
//     if (!row.ok()) return row.status();
//   }
class RowStream {
 public:
  class Impl;

  class Iterator {
   public:
    explicit Iterator(RowStream& stream) : stream_(&stream) {}

    const absl::StatusOr<Row>& operator*() const { return stream_->current_; }
    const absl::StatusOr<Row>* operator->() const { return &**this; }
    Iterator& operator++() {
      stream_->Advance();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const {
      return stream_->ended_;
    }

   private:
    RowStream* stream_;
  };

  explicit RowStream(std::unique_ptr<Impl> impl);
  RowStream(RowStream&& other) noexcept;
  RowStream& operator=(RowStream&& other) noexcept;
  ~RowStream();

  // Call once.
  Iterator begin() {
    Advance();
    return Iterator(*this);
  }
  static std::default_sentinel_t end() { return {}; }

  ScanMetrics metrics() const;
  // Set once a secondary has answered for part of a timeline scan: what has
  // been yielded has every write that was acknowledged at least this long
  // before the scan began.
  std::optional<absl::Duration> staleness() const;

 private:
  void Advance();

  std::unique_ptr<Impl> impl_;
  absl::StatusOr<Row> current_ = Row();
  bool ended_ = false;
};

}  // namespace stoa
