#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "apps/data/blobs.h"
#include "apps/data/column.h"
#include "stoa/table.h"

namespace stoa::apps::data {

// A column whose values are blobs. A cheap, copyable handle, safe to call from
// many threads. Its Blobs must serve no other column.
//
//   const BlobColumn video(blobs, lectures, {"media", "video"});
//   STOA_ASSIGN_OR_RETURN(BlobWriter writer, blobs.Create());
//   while (...) STOA_RETURN_IF_ERROR(writer.Write(piece));
//   STOA_RETURN_IF_ERROR(video.Set("lecture-7", std::move(writer)));
class BlobColumn {
 public:
  BlobColumn(Blobs blobs, Table table, ColumnName column)
      : blobs_(std::move(blobs)),
        table_(std::move(table)),
        family_(column.family()),
        qualifier_(column.qualifier()) {}

  // Finishes the blob, publishes it in one step, and removes the one before.
  absl::Status Set(const std::string& row, BlobWriter writer) const;
  // For Blobs::Read. Nullopt if the row has none.
  absl::StatusOr<std::optional<Blob>> Get(const std::string& row) const;
  absl::Status Delete(const std::string& row) const;

  // Removes the blobs of broken uploads, and of rows that were deleted whole.
  absl::StatusOr<Reclaimed> Sweep() const;

 private:
  struct Slot;

  absl::StatusOr<Slot> Read(const std::string& row) const;
  absl::StatusOr<bool> Swap(const std::string& row, const Slot& from,
                            const Slot& to) const;
  absl::StatusOr<bool> RefersTo(const Guid& blob,
                                absl::string_view holder) const;
  void Release(const Slot& slot) const;

  Blobs blobs_;
  Table table_;
  std::string family_;
  std::string qualifier_;
};

}  // namespace stoa::apps::data
