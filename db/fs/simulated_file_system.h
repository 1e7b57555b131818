#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"

namespace stoa {

enum class DiskOperation : uint8_t {
  kOpen,
  kRead,
  kList,
  // The rest change the disk.
  kCreate,  // A file or a folder.
  kAppend,
  kSync,
  kSyncFolder,
  kRename,
  kRemove,
};

// Makes operations fail with UNAVAILABLE. A failed append writes only some of
// its bytes, and a failed sync turns the file's unsynced bytes into zeros.
struct DiskFault {
  std::optional<DiskOperation> operation;  // By default, all that change it.
  std::string path_part;                   // Only paths that contain this.
  int after = 0;                           // This many succeed first.
  bool once = false;                       // Otherwise until ClearFaults.
};

// A disk in memory that can lose power, fill up and fail. Its choices follow
// from the seed and the order of the calls. Thread-safe.
//
//   SimulatedDisk disk(seed);
//   auto node = Start(disk.Mount());
//   disk.CutPower();             // The old node can do no more I/O.
//   node = Start(disk.Mount());  // The new one finds what survived.
class SimulatedDisk {
 public:
  explicit SimulatedDisk(uint64_t seed = 1);

  // A file system whose root exists. It and its files may outlive this object.
  // After the next crash all of their calls fail with UNAVAILABLE.
  std::shared_ptr<FileSystem> Mount();

  // Both crashes disarm CutPowerAfter and release held syncs. Faults and the
  // capacity stay.
  //
  // Unsynced bytes are kept, dropped or torn: a later page can survive an
  // earlier one, which then reads as zeros. Each unsynced create, rename and
  // remove may be undone.
  void CutPower();
  // Like kill -9: nothing is lost, but what was unsynced still is.
  void KillProcess();
  // Lets this many more changes succeed; the next one cuts the power.
  void CutPowerAfter(int changes);
  int64_t crashes() const;

  void Inject(DiskFault fault);
  void ClearFaults();
  // Appends past this total fail with RESOURCE_EXHAUSTED. Nullopt lifts it.
  void SetCapacity(std::optional<int64_t> bytes);
  int64_t used_bytes() const;

  // Syncs of files whose path contains `path_part` wait until ReleaseSyncs.
  void HoldSyncs(std::string path_part = "");
  void ReleaseSyncs();
  int waiting_syncs() const;

  // Inverts one byte of a file, for good.
  absl::Status DamageByte(absl::string_view path, int64_t offset);

  // How many have been tried so far.
  int64_t count(DiskOperation operation) const;

 private:
  struct State;
  class Connection;
  class Reader;
  class Writer;
  class Mounted;

  std::shared_ptr<State> state_;
};

}  // namespace stoa
