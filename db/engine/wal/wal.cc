#include "db/engine/wal/wal.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "db/base/cork.h"
#include "db/engine/wal/group_commit.h"
#include "db/engine/wal/wal_writer.h"
#include "stoa/status.h"

namespace stoa {

absl::StatusOr<std::unique_ptr<Wal>> Wal::Create(FileSystem& fs,
                                                 std::string folder,
                                                 WalOptions options) {
  auto writer = std::make_unique<WalWriter>(fs, std::move(folder), options);
  STOA_RETURN_IF_ERROR(writer->StartFile());
  return std::unique_ptr<Wal>(
      new Wal(std::make_shared<GroupCommit>(std::move(writer))));
}

Wal::Wal(std::shared_ptr<GroupCommit> commit) : commit_(std::move(commit)) {}

Wal::~Wal() { Close().IgnoreError(); }

uint64_t Wal::Append(absl::Span<const absl::string_view> parts,
                     Durability durability, Waiter& waiter) {
  // Once the record is queued, another thread may write it and move on.
  const uint64_t file = current_file();
  commit_->Append(parts, durability, waiter);
  return file;
}

void Wal::Commit(bool may_block) { commit_->Commit(may_block); }

void Wal::CommitSoon() {
  thread_local std::vector<const GroupCommit*> due;
  if (std::find(due.begin(), due.end(), commit_.get()) != due.end()) return;
  due.push_back(commit_.get());
  Cork::Defer([commit = commit_] {
    std::erase(due, commit.get());
    commit->Commit(/*may_block=*/false);
  });
}

absl::Status Wal::health() const { return commit_->health(); }

int64_t Wal::queued_bytes() const { return commit_->queued_bytes(); }

uint64_t Wal::current_file() const { return commit_->writer().current_file(); }

absl::Status Wal::RemoveFilesBefore(uint64_t number) {
  return commit_->writer().RemoveFilesBefore(number);
}

absl::Status Wal::Close() { return commit_->Close(); }

}  // namespace stoa
