#include "db/engine/new_files.h"

#include <utility>

#include "stoa/status.h"

namespace stoa {

uint64_t FileNumbers::Take() {
  const MutexLock lock(mu_);
  taken_.insert(next_);
  return next_++;
}

void FileNumbers::Return(const FileName& name, bool removed) {
  const MutexLock lock(mu_);
  taken_.erase(name.number);
  if (!removed) left_.insert(name);
}

std::set<FileName> FileNumbers::TakeLeftFiles() {
  const MutexLock lock(mu_);
  return std::exchange(left_, {});
}

void FileNumbers::Describe(Manifest& manifest) const {
  const MutexLock lock(mu_);
  manifest.writing.assign(taken_.begin(), taken_.end());
  manifest.next_file = next_;
}

NewFiles::~NewFiles() {
  for (const FileName& name : names_) {
    // The master collects whatever this leaves.
    const bool removed = !sealed_ && context_.fs.Remove(name.Path()).ok();
    numbers_.Return(name, removed);
  }
}

absl::StatusOr<FileName> NewFiles::NextName(bool mob) {
  const MutexLock lock(mu_);
  if (names_.empty()) {
    STOA_RETURN_IF_ERROR(context_.fs.CreateFolder(RegionFolder(identity_.id)));
  }
  names_.push_back({identity_.id, identity_.epoch, numbers_.Take(), mob});
  return names_.back();
}

absl::StatusOr<NewFiles::Started> NewFiles::Start(HFileOptions options,
                                                  bool mob) {
  STOA_ASSIGN_OR_RETURN(const FileName name, NextName(mob));
  STOA_ASSIGN_OR_RETURN(std::unique_ptr<WritableFile> file,
                        context_.fs.Create(name.Path(), FileUse::kBulk));
  options.index_block_bytes = context_.tuning.index_block_bytes;
  options.bloom_block_bytes = context_.tuning.bloom_block_bytes;
  options.create_time_ms = context_.clock.NowMillis();
  return Started{
      name, std::make_unique<HFileWriter>(std::move(file), std::move(options))};
}

absl::Status NewFiles::Seal() {
  const MutexLock lock(mu_);
  if (!names_.empty()) {
    STOA_RETURN_IF_ERROR(context_.fs.SyncFolder(RegionFolder(identity_.id)));
  }
  sealed_ = true;
  return absl::OkStatus();
}

}  // namespace stoa
