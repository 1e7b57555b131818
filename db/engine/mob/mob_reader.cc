#include "db/engine/mob/mob_reader.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "db/engine/mob/mob_reference.h"
#include "db/engine/open_file.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kMaxUsedFiles = 128;

}  // namespace

absl::StatusOr<std::unique_ptr<MobReader::Found>> MobReader::Follow(
    Cell reference) {
  STOA_ASSIGN_OR_RETURN(const MobReference target, MobReference::Of(reference));
  auto found = std::make_unique<Found>();
  STOA_ASSIGN_OR_RETURN(found->file_, Open(target.file));
  found->cursor_ = found->file_->NewCursor(found->context_);
  Cursor& cursor = *found->cursor_;
  cursor.Seek(reference.key());
  STOA_RETURN_IF_ERROR(cursor.status());
  if (!cursor.valid() ||
      cursor.cell().key().bytes() != reference.key().bytes() ||
      cursor.cell().value().size() != target.value_bytes) {
    return absl::DataLossError(
        absl::StrFormat("MOB file %s lacks the value of row '%s'",
                        target.file.Path(), Printable(reference.row())));
  }
  return found;
}

void MobReader::CloseIdleFiles() {
  OpenFiles closing;  // Closed outside the lock.
  const MutexLock lock(mu_);
  closing = std::exchange(idle_, std::exchange(used_, {}));
}

absl::StatusOr<std::shared_ptr<const HFileReader>> MobReader::Open(
    const FileName& name) {
  bool full = false;
  {
    const MutexLock lock(mu_);
    used_.insert(idle_.extract(name));
    if (const auto it = used_.find(name); it != used_.end()) return it->second;
    full = used_.size() >= kMaxUsedFiles;
  }
  if (full) CloseIdleFiles();
  STOA_ASSIGN_OR_RETURN(std::shared_ptr<const HFileReader> file,
                        OpenNamedFile(fs_, cache_, name));
  const MutexLock lock(mu_);
  used_.emplace(name, file);
  return file;
}

}  // namespace stoa
