#include "db/engine/wal/wal_writer.h"

#include <algorithm>
#include <utility>

#include "db/engine/wal/wal_folder.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {

WalWriter::WalWriter(FileSystem& fs, std::string folder,
                     const WalOptions& options)
    : fs_(fs),
      folder_(std::move(folder)),
      file_bytes_(std::max(options.file_bytes, WalFileHeader::kBytes + 1)),
      writes_block_(options.writes_block),
      header_{.log_id = options.id} {}

absl::Status WalWriter::StartFile() {
  if (file_ != nullptr) {
    STOA_RETURN_IF_ERROR(Sync());
    LeaveFile();
  }
  ++header_.number;
  absl::Status status = CreateFile();
  if (status.ok()) {
    current_file_ = header_.number;
  } else if (file_ != nullptr) {
    LeaveFile();
  }
  return status;
}

absl::Status WalWriter::CreateFile() {
  written_ = synced_ = 0;
  STOA_ASSIGN_OR_RETURN(file_, fs_.Create(CurrentPath(), FileUse::kLog));
  STOA_RETURN_IF_ERROR(Append(header_.Encode()));
  STOA_RETURN_IF_ERROR(Sync());
  return fs_.SyncFolder(folder_);
}

absl::Status WalWriter::Write(WalBuffer& records) {
  return Append(records.Seal(header_, written_, synced_));
}

absl::Status WalWriter::Append(absl::string_view bytes) {
  absl::Status status = file_->Append(bytes);
  if (status.ok()) [[likely]] {
    written_ += bytes.size();
    return status;
  }
  // This proves nothing, but it is the last chance for the unsynced records.
  if (synced_ < written_) file_->Sync().IgnoreError();
  LeaveFile();
  return status;
}

absl::Status WalWriter::Sync() {
  if (synced_ == written_) return absl::OkStatus();
  absl::Status status = file_->Sync();
  if (status.ok()) [[likely]] {
    synced_ = written_;
  } else {
    LeaveFile();
  }
  return status;
}

absl::Status WalWriter::Finish() {
  STOA_RETURN_IF_ERROR(Sync());
  char mark[WalBatchHeader::kBytes];
  SealWalBatch(absl::MakeSpan(mark), header_, written_, synced_);
  STOA_RETURN_IF_ERROR(Append({mark, sizeof(mark)}));
  STOA_RETURN_IF_ERROR(Sync());
  LeaveFile();
  return absl::OkStatus();
}

void WalWriter::LeaveFile() {
  file_.reset();
  if (written_ > WalFileHeader::kBytes) {
    header_.previous_number = header_.number;
    header_.previous_synced = synced_;
  } else {
    // Tries on a full disk must not pile up. Replay copes if one stays.
    fs_.Remove(CurrentPath()).IgnoreError();
  }
}

absl::Status WalWriter::RemoveFilesBefore(uint64_t number) const {
  return RemoveWalFilesBefore(fs_, folder_, std::min(number, current_file()));
}

std::string WalWriter::CurrentPath() const {
  return JoinPath(folder_, WalFileName(header_.number));
}

}  // namespace stoa
