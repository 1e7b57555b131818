#include "db/engine/store_file.h"

#include <algorithm>
#include <utility>

#include "db/engine/open_file.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::Status MeasureShare(StoreFile& file) {
  const KeyRange& rows = file.entry.rows;
  STOA_ASSIGN_OR_RETURN(const double from,
                        file.reader->ShareBefore(rows.start));
  double to = 1;
  if (!rows.stop.empty()) {
    STOA_ASSIGN_OR_RETURN(to, file.reader->ShareBefore(rows.stop));
  }
  file.share_before = from;
  file.share = std::clamp(to - from, 0.0, 1.0);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const StoreFile>> StoreFile::Open(
    const EngineContext& context, StoreFileEntry entry) {
  auto file = std::make_shared<StoreFile>();
  STOA_ASSIGN_OR_RETURN(file->reader,
                        OpenNamedFile(context.fs, context.cache, entry.name));
  file->entry = std::move(entry);
  if (file->entry.clipped) {
    // A damaged block must not keep the region's other rows from being served.
    const absl::Status status = MeasureShare(*file);
    if (!absl::IsDataLoss(status)) STOA_RETURN_IF_ERROR(status);
  }
  return file;
}

}  // namespace stoa
