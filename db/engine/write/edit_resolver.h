#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/memstore/memstore.h"
#include "db/engine/mob/mob_reader.h"
#include "db/engine/read/visible_cells.h"
#include "db/engine/region_view.h"
#include "db/engine/write/write_answer.h"
#include "db/model/cell_codec.h"
#include "db/model/requests.h"

namespace stoa {

// Works out which cells a valid write comes to: checks its conditions, and
// reads what its increments, appends and version deletes depend on. It sees the
// newest applied state, durable or not, so its user holds the rows' locks. For
// one use.
class EditResolver {
 public:
  EditResolver(const RegionView& view, MobReader& mob, int64_t now_ms,
               Timestamp stamp, bool may_block)
      : view_(view),
        mob_(mob),
        now_ms_(now_ms),
        stamp_(stamp),
        context_{.may_block = may_block} {}

  // Fills the empty CellBlock `cells`, in the order of the edits. An error is a
  // failure to read. What the rows' state rules out is an answer, with no
  // cells.
  absl::StatusOr<WriteAnswer> Resolve(const WriteRequest& request,
                                      std::string& cells);

 private:
  absl::StatusOr<bool> Check(absl::string_view row, const Condition& condition);
  absl::Status ResolveEdit(absl::string_view row, const Edit& edit);
  absl::Status Accumulate(absl::string_view row, const Edit& edit);
  absl::Status DeleteVersions(absl::string_view row, const Edit& edit);
  Cell AddPut(CellParts parts, int64_t ttl_ms);
  void AddMarker(CellParts parts, CellType type);

  // The newest cell of a column, valid until the next read.
  absl::StatusOr<std::optional<Cell>> ReadNewest(absl::string_view row,
                                                 const std::string& family,
                                                 const std::string& qualifier);
  // Takes in the cells of the edits so far.
  ReadPoint CurrentPoint();
  void SortValues();

  const RegionView& view_;
  MobReader& mob_;
  const int64_t now_ms_;
  const Timestamp stamp_;
  ReadContext context_;

  std::string* cells_ = nullptr;
  WriteAnswer answer_;
  int accumulations_ = 0;
  std::string read_;

  // The first `pending_bytes_` of `cells_`, where reads can find them.
  std::unique_ptr<MemStore> pending_;
  size_t pending_bytes_ = 0;
};

}  // namespace stoa
