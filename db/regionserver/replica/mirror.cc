#include "db/regionserver/replica/mirror.h"

#include <algorithm>
#include <utility>

#include "db/catalog/records.h"
#include "db/engine/write/log_record.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa {

absl::Status Mirror::Apply(const ReplicaUpdate& update) {
  if (update.epoch < epoch_ ||
      (update.files_version == 0 && update.epoch != epoch_)) {
    return absl::InternalError("an update comes from another primary");
  }
  if (update.files_version != 0) STOA_RETURN_IF_ERROR(Reload(update));
  if (update.writes.empty()) return absl::OkStatus();

  std::vector<MemStore*> stores;
  for (const Store& store : view_->stores) stores.push_back(store.active.get());
  for (const absl::string_view bytes : update.writes) {
    if (!HasRoom()) break;
    STOA_ASSIGN_OR_RETURN(const LogRecord record, LogRecord::Decode(bytes));
    if (record.sequence != position_ + 1) {
      return absl::InternalError("an update skips or repeats a write");
    }
    position_ = record.AddTo(*view_->schema, stores).last;
  }
  return absl::OkStatus();
}

absl::Status Mirror::Reload(const ReplicaUpdate& update) {
  STOA_ASSIGN_OR_RETURN(TableRecord table, TableRecord::Decode(update.table));
  STOA_ASSIGN_OR_RETURN(const Manifest manifest,
                        Manifest::Decode(update.manifest));
  RegionView next = RegionView::Empty(
      std::make_shared<const RegionSchema>(std::move(table.schema)), budget_);
  next.flushed = manifest.flushed;
  for (const StoreFileEntry& entry : manifest.files) {
    if (Store* const store = next.StoreOf(entry)) {
      STOA_ASSIGN_OR_RETURN(store->files.emplace_back(), OpenOrKeep(entry));
    }
  }

  // A new primary has flushed all that its predecessor made durable.
  if (update.epoch != epoch_) views_.clear();
  if (update.epoch != epoch_ || position_ <= next.flushed) {
    position_ = next.flushed;
  } else {
    const RegionSchema& before = *view_->schema;
    for (size_t i = 0; i < view_->stores.size(); ++i) {
      Store* const store =
          next.StoreOf(before.table.families[i].name, before.family_since[i]);
      if (store == nullptr) continue;
      const std::shared_ptr<MemStore>& cells = view_->stores[i].active;
      store->active = next.flushed == view_->flushed
                          ? cells
                          : Unflushed(*cells, next.flushed);
    }
  }
  epoch_ = update.epoch;
  view_ = std::make_shared<const RegionView>(std::move(next));
  views_[update.files_version] = view_;
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const StoreFile>> Mirror::OpenOrKeep(
    const StoreFileEntry& entry) const {
  if (view_ == nullptr) return StoreFile::Open(context_, entry);
  for (const Store& store : view_->stores) {
    for (const auto& file : store.files) {
      if (file->entry.name == entry.name && file->entry.rows == entry.rows) {
        return file;
      }
    }
  }
  return StoreFile::Open(context_, entry);
}

std::shared_ptr<MemStore> Mirror::Unflushed(const MemStore& cells,
                                            Sequence flushed) {
  // A MemStore never moves a cell, so these outlast the cursor's steps.
  std::vector<std::pair<Sequence, Cell>> later;
  const std::unique_ptr<Cursor> cursor = cells.NewCursor();
  for (cursor->Seek(SearchKey().FirstOnRow("")); cursor->valid();
       cursor->Next()) {
    if (cursor->sequence() > flushed) {
      later.emplace_back(cursor->sequence(), cursor->cell());
    }
  }
  std::ranges::sort(later, {}, &std::pair<Sequence, Cell>::first);
  auto rest = std::make_shared<MemStore>(&budget_);
  for (const auto& [sequence, cell] : later) rest->Add(cell, sequence);
  return rest;
}

std::vector<uint64_t> Mirror::FileVersionsInUse() {
  std::erase_if(views_,
                [](const auto& entry) { return entry.second.expired(); });
  std::vector<uint64_t> versions;
  versions.reserve(views_.size());
  for (const auto& [version, view] : views_) versions.push_back(version);
  return versions;
}

}  // namespace stoa
