#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/fs/file_system.h"
#include "stoa/schema.h"

namespace stoa {

class GroupCommit;

struct WalOptions {
  // A new file starts once the current one has grown to this size.
  int64_t file_bytes = 64 << 20;
  // Salts the checksums, together with each file's number.
  uint64_t id = 0;
  // Whether even a write without a sync may wait for another machine.
  bool writes_block = false;
};

// A write-ahead log with group commit: a folder of numbered files holding
// opaque records. Thread-safe.
//
// When a write or a sync fails, the same records go to a new file, again and
// again until that works, so replay can see a record twice. Their waiters keep
// waiting, and health() says why, so that callers can refuse new writes.
// Records that were acknowledged without a sync are not written again: a
// failing disk can lose them, as a power cut can.
class Wal {
 public:
  // Told when a record is as durable as it asked to be. Waiters are told one at
  // a time, in the order of their Append calls, under a Cork and with no lock
  // of the log held. They may append, but must not block.
  class Waiter {
   public:
    // An error means that the log was closed while it could not write; the
    // record may or may not be in it.
    virtual void OnLogged(const absl::Status& status) = 0;
    // Comes before that, after each failed retry while health() is an error.
    virtual void OnStalled(const absl::Status& /*cause*/) {}

   protected:
    ~Waiter() = default;
  };

  // `folder` must exist and be empty; `fs` must outlive the log.
  static absl::StatusOr<std::unique_ptr<Wal>> Create(FileSystem& fs,
                                                     std::string folder,
                                                     WalOptions options);
  // Closes the log.
  ~Wal();
  Wal(const Wal&) = delete;
  Wal& operator=(const Wal&) = delete;

  // Queues the concatenation of `parts` as one record, without I/O and without
  // telling any waiter, so it is safe under a lock. With no parts, or at
  // kSkipWal, nothing is logged and the waiter only takes its turn. Commit must
  // follow. Returns a file number that the record will not lie below.
  uint64_t Append(absl::Span<const absl::string_view> parts,
                  Durability durability, Waiter& waiter);

  // Gets the queued records on their way. If no write is under way, this thread
  // does one batch itself, unless that would block and `may_block` is false:
  // a hand-over between threads costs more than a write. Never waits for
  // another thread. Call it with no lock held: it may run waiters, and
  // what this thread has deferred.
  void Commit(bool may_block);

  // Commit(false) when this thread's Cork ends, once for many calls.
  void CommitSoon();

  // The error that is holding up the log, or OK. Cheap when OK.
  absl::Status health() const;

  // Bytes appended but not yet written. Cheap.
  int64_t queued_bytes() const;

  // The number of the file being written. Numbers start at 1 and rise.
  uint64_t current_file() const;

  // Removes the files numbered below `number`, oldest first, but never the
  // current one.
  absl::Status RemoveFilesBefore(uint64_t number);

  // Writes and syncs what is queued, with one more try if the log is failing,
  // and tells every waiter. Nothing may be appended afterwards.
  absl::Status Close();

 private:
  explicit Wal(std::shared_ptr<GroupCommit> commit);

  // Shared with deferred commits, since a Cork can outlive the log.
  const std::shared_ptr<GroupCommit> commit_;
};

}  // namespace stoa
