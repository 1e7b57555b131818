#include "db/engine/file_ledger.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "stoa/status.h"

namespace stoa {

FileLedger::FileLedger(const EngineContext& context,
                       const RegionIdentity& identity, Checkpoint checkpoint,
                       CurrentView& view, RegionWriter& writer,
                       ManifestSink& sink)
    : context_(context),
      identity_(identity),
      view_(view),
      writer_(writer),
      sink_(sink),
      checkpoint_(std::move(checkpoint)) {}

absl::Status FileLedger::CommitFlush(const StoreFiles& added,
                                     Checkpoint checkpoint) {
  const Sequence flushed = checkpoint.flushed;
  const MutexLock lock(mu_);
  return AdvanceLocked(
      [&](RegionView& view) {
        view.flushed = flushed;
        for (Store& store : view.stores) store.frozen = nullptr;
        for (const std::shared_ptr<const StoreFile>& file : added) {
          if (Store* store = view.StoreOf(file->entry)) {
            store->files.insert(store->files.begin(), file);
          }
        }
      },
      std::move(checkpoint));
}

absl::Status FileLedger::CommitCompaction(
    const StoreFiles& inputs, const std::shared_ptr<const StoreFile>& output) {
  const MutexLock lock(mu_);
  return CommitLocked(
      [&](RegionView& view) {
        Store* const store = view.StoreOf(inputs[0]->entry);
        if (store == nullptr) return;
        StoreFiles& files = store->files;
        const auto first = std::find(files.begin(), files.end(), inputs[0]);
        const auto place = files.erase(first, first + std::ssize(inputs));
        if (output != nullptr) files.insert(place, output);
      },
      checkpoint_);
}

void FileLedger::ApplySchema(const std::shared_ptr<const RegionSchema>& schema,
                             MemoryBudget& budget) {
  const MutexLock lock(mu_);
  const std::shared_ptr<const RegionView> before = view_.Get();
  writer_.UpdateView([&](RegionView& view) {
    RegionView next = RegionView::Empty(schema, budget);
    next.flushed = view.flushed;
    for (size_t i = 0; i < view.stores.size(); ++i) {
      Store* const store = next.StoreOf(view.schema->table.families[i].name,
                                        view.schema->family_since[i]);
      if (store != nullptr) *store = std::move(view.stores[i]);
    }
    view = std::move(next);
  });
  for (Retired& file : Removed(*before, *view_.Get())) {
    retired_.push_back(std::move(file));
  }
}

absl::StatusOr<bool> FileLedger::ReleaseFiles() {
  const MutexLock lock(mu_);
  const auto unread = [](const Retired& file) {
    return file.readers.expired();
  };
  // A region that gets no writes would keep these for ever.
  const auto outlived = [this](const StoreFileEntry& file) {
    return file.name.region != identity_.id &&
           RetryRecords::IsExpired(file.created_ms, context_.clock.NowMillis());
  };
  if (std::ranges::any_of(checkpoint_.retry_files, outlived)) {
    Checkpoint next = checkpoint_;
    std::erase_if(next.retry_files, outlived);
    STOA_RETURN_IF_ERROR(
        AdvanceLocked([](RegionView& /*same*/) {}, std::move(next)));
  }
  needs_commit_ |= HasStrayFilesLocked();
  if (needs_commit_ || std::any_of(retired_.begin(), retired_.end(), unread)) {
    STOA_RETURN_IF_ERROR(
        CommitLocked([](RegionView& /*same*/) {}, checkpoint_));
  }
  return std::exchange(released_, false);
}

void FileLedger::NoteUnusedFiles() {
  const MutexLock lock(mu_);
  needs_commit_ = true;
}

absl::Status FileLedger::CommitLocked(
    absl::FunctionRef<void(RegionView&)> change, const Checkpoint& checkpoint) {
  const std::shared_ptr<const RegionView> before = view_.Get();
  RegionView after = *before;
  change(after);
  std::vector<Retired> retired = Removed(*before, after);
  const size_t were_retired = retired.size() + retired_.size();
  std::copy_if(retired_.begin(), retired_.end(), std::back_inserter(retired),
               [](const Retired& file) { return !file.readers.expired(); });

  Manifest manifest{.flushed = checkpoint.flushed,
                    .last_stamp = checkpoint.last_stamp,
                    .epoch = identity_.epoch};
  for (const Store& store : after.stores) {
    for (const auto& file : store.files) manifest.files.push_back(file->entry);
  }
  std::ranges::copy(checkpoint.retry_files, std::back_inserter(manifest.files));
  for (const Retired& file : retired) manifest.retired.push_back(file.entry);
  // Should this commit fail and appear all the same, the next one goes back.
  std::ranges::copy(checkpoint_.retry_files,
                    std::back_inserter(manifest.retired));
  numbers_.Describe(manifest);

  // A commit that fails may still appear, and the next one must undo it.
  const bool was_needed = std::exchange(needs_commit_, true);
  STOA_RETURN_IF_ERROR(sink_.Commit(manifest));
  needs_commit_ = false;
  released_ |= was_needed || retired.size() < were_retired;
  retired_ = std::move(retired);
  // The MemStores may have changed meanwhile, so `after` itself is out of date.
  view_.Update(change);
  return absl::OkStatus();
}

bool FileLedger::HasStrayFilesLocked() {
  std::set<FileName> left = numbers_.TakeLeftFiles();
  if (left.empty()) return false;
  for (const StoreFileEntry& file : checkpoint_.retry_files) {
    left.erase(file.name);
  }
  const std::shared_ptr<const RegionView> view = view_.Get();
  for (const Store& store : view->stores) {
    for (const auto& file : store.files) {
      left.erase(file->entry.name);
      for (const MobUse& use : file->entry.mob) left.erase(use.name);
    }
  }
  return !left.empty();
}

absl::Status FileLedger::AdvanceLocked(
    absl::FunctionRef<void(RegionView&)> change, Checkpoint checkpoint) {
  STOA_RETURN_IF_ERROR(CommitLocked(change, checkpoint));
  needs_commit_ = !checkpoint_.retry_files.empty();
  checkpoint_ = std::move(checkpoint);
  return absl::OkStatus();
}

std::vector<FileLedger::Retired> FileLedger::Removed(const RegionView& before,
                                                     const RegionView& after) {
  absl::flat_hash_set<const StoreFile*> kept;
  for (const Store& store : after.stores) {
    for (const auto& file : store.files) kept.insert(file.get());
  }
  std::vector<Retired> removed;
  for (const Store& store : before.stores) {
    for (const auto& file : store.files) {
      if (!kept.contains(file.get())) removed.push_back({file->entry, file});
    }
  }
  return removed;
}

}  // namespace stoa
