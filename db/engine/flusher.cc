#include "db/engine/flusher.h"

#include <memory>
#include <utility>

#include "db/base/parallel.h"
#include "db/engine/compaction/rewrite.h"
#include "db/engine/store_file_builder.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// A small file is mostly round trips, and a closing region waits for them all.
constexpr size_t kFilesAtOnce = 4;

}  // namespace

absl::Status Flusher::Flush() {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(FlushFrozenLocked());
  frozen_ = writer_.Freeze();
  return FlushFrozenLocked();
}

absl::Status Flusher::Resume() {
  const MutexLock lock(mu_);
  return FlushFrozenLocked();
}

absl::Status Flusher::FlushFrozenLocked() {
  if (!frozen_) return absl::OkStatus();
  // A file may hold only what readers can see already.
  if (writer_.read_point() < frozen_->sequence) {
    STOA_RETURN_IF_ERROR(writer_.AwaitLog());
  }

  NewFiles output = ledger_.StartFiles();
  const int64_t now_ms = context_.clock.NowMillis();
  const std::shared_ptr<const RegionView> view = view_.Get();
  const MemStore& retry_records = *frozen_->retry_records;
  const size_t families = view->stores.size();
  StoreFiles added(families + 1);
  STOA_RETURN_IF_ERROR(InParallel(added.size(), kFilesAtOnce, [&](size_t i) {
    STOA_ASSIGN_OR_RETURN(added[i],
                          i < families ? Rewrite::OfFrozen(*view, i).Run(
                                             context_, now_ms, output, nullptr)
                                       : WriteRetryFile(retry_records, output));
    return absl::OkStatus();
  }));
  FileLedger::Checkpoint checkpoint{frozen_->sequence, frozen_->last_stamp};
  if (added.back() != nullptr) checkpoint.retry_files = {added.back()->entry};
  added.pop_back();
  std::erase(added, nullptr);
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
