#include "db/engine/flusher.h"

#include <memory>
#include <utility>

#include "db/engine/compaction/rewrite.h"
#include "db/engine/store_file_builder.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa {

absl::Status Flusher::Flush() {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(FlushFrozenLocked());
  frozen_ = writer_.Freeze();
  return FlushFrozenLocked();
}

absl::Status Flusher::FlushFrozenLocked() {
  if (!frozen_) return absl::OkStatus();
  // A file may hold only what readers can see already.
  if (writer_.read_point() < frozen_->sequence) {
    STOA_RETURN_IF_ERROR(writer_.AwaitLog());
  }

  NewFiles output = ledger_.StartFiles();
  FileLedger::Checkpoint checkpoint{frozen_->sequence, frozen_->last_stamp};
  STOA_ASSIGN_OR_RETURN(const auto retry_file,
                        WriteRetryFile(*frozen_->retry_records, output));
  if (retry_file != nullptr) checkpoint.retry_files = {retry_file->entry};
  StoreFiles added;
  const int64_t now_ms = context_.clock.NowMillis();
  const std::shared_ptr<const RegionView> view = view_.Get();
  for (size_t family = 0; family < view->stores.size(); ++family) {
    STOA_ASSIGN_OR_RETURN(std::shared_ptr<const StoreFile> file,
                          Rewrite::OfFrozen(*view, family)
                              .Run(context_, now_ms, output, nullptr));
    if (file != nullptr) added.push_back(std::move(file));
  }
  STOA_RETURN_IF_ERROR(output.Seal());
  STOA_RETURN_IF_ERROR(ledger_.CommitFlush(added, std::move(checkpoint)));
  writer_.Flushed();
  frozen_.reset();
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const StoreFile>> Flusher::WriteRetryFile(
    const MemStore& records, NewFiles& output) const {
  StoreFileBuilder builder(
      context_, output,
      {.file = {.family = {.name = std::string(kRetryFamily),
                           .bloom = BloomType::kNone},
                .with_tags = false},
       .major = true});
  const std::unique_ptr<Cursor> cursor = records.NewCursor();
  for (cursor->Seek(SearchKey().FirstOnRow("")); cursor->valid();
       cursor->Next()) {
    STOA_RETURN_IF_ERROR(builder.Add(cursor->cell(), 0));
  }
  return builder.Finish();
}

}  // namespace stoa
