#include "db/fs/simulated_file_system.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "db/base/mutex.h"
#include "db/fs/file_errors.h"
#include "db/fs/path.h"
#include "db/fs/simulated_tree.h"

namespace stoa {
namespace {

using Node = SimulatedTree::Node;
using NodePtr = SimulatedTree::NodePtr;

// What the users of a disk get once it has crashed.
constexpr int kCrashed = ENODEV;

bool IsChange(DiskOperation operation) {
  return operation >= DiskOperation::kCreate;
}

absl::Status ToStatus(int error, absl::string_view action,
                      absl::string_view path) {
  return error == 0 ? absl::OkStatus() : FileError(error, action, path);
}

}  // namespace

struct SimulatedDisk::State {
  explicit State(uint64_t seed) : random(seed) {}

  // Counts an operation by a user who mounted the disk after `era` crashes.
  // Returns the errno value that it must fail with, or 0.
  int Admit(int64_t era, DiskOperation operation, absl::string_view path)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu) {
    if (era != crashes) return kCrashed;
    ++counts[operation];
    if (IsChange(operation) && changes_left && (*changes_left)-- == 0) {
      CutPower();
      return kCrashed;
    }
    for (auto fault = faults.begin(); fault != faults.end(); ++fault) {
      const bool matches = fault->operation ? fault->operation == operation
                                            : IsChange(operation);
      if (!matches || !absl::StrContains(path, fault->path_part)) continue;
      if (fault->after-- > 0) continue;
      if (fault->once) faults.erase(fault);
      return EIO;
    }
    return 0;
  }

  void CutPower() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu) {
    tree.CutPower(random);
    KillProcess();
  }

  void KillProcess() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu) {
    ++crashes;
    changes_left.reset();
    ReleaseSyncs();
  }

  void ReleaseSyncs() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu) {
    held_path_part.reset();
    released.NotifyAll();
  }

  Mutex mu;  // Guards the nodes of the tree too.
  CondVar released;
  SimulatedTree tree ABSL_GUARDED_BY(mu);
  std::mt19937_64 random ABSL_GUARDED_BY(mu);
  int64_t crashes ABSL_GUARDED_BY(mu) = 0;
  std::optional<int> changes_left ABSL_GUARDED_BY(mu);
  std::vector<DiskFault> faults ABSL_GUARDED_BY(mu);
  std::optional<int64_t> capacity ABSL_GUARDED_BY(mu);
  std::optional<std::string> held_path_part ABSL_GUARDED_BY(mu);
  int waiting_syncs ABSL_GUARDED_BY(mu) = 0;
  std::map<DiskOperation, int64_t> counts ABSL_GUARDED_BY(mu);
};

// What a file system and its open files share.
class SimulatedDisk::Connection {
 protected:
  Connection(std::shared_ptr<State> disk, int64_t era)
      : disk_(std::move(disk)), era_(era) {}

  int Admit(DiskOperation operation, absl::string_view path) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(disk_->mu) {
    return disk_->Admit(era_, operation, path);
  }

  const std::shared_ptr<State> disk_;
  const int64_t era_;
};

class SimulatedDisk::Reader final : public ReadableFile, Connection {
 public:
  Reader(const Connection& connection, absl::string_view name, NodePtr file)
      : Connection(connection),
        name_(name),
        file_(std::move(file)),
        size_(std::ssize(file_->bytes)) {}

  const std::string& name() const override { return name_; }
  int64_t size() const override { return size_; }

  absl::Status ReadAt(int64_t offset, absl::Span<char> out) const override {
    const MutexLock lock(disk_->mu);
    if (const int error = Admit(DiskOperation::kRead, name_)) {
      return FileError(error, "read", name_);
    }
    if (offset < 0 || offset > size_ - std::ssize(out)) {
      return ReadPastEndError(name_, offset, out.size());
    }
    file_->bytes.copy(out.data(), out.size(), offset);
    return absl::OkStatus();
  }

 private:
  const std::string name_;
  const NodePtr file_;
  const int64_t size_;
};

class SimulatedDisk::Writer final : public WritableFile, Connection {
 public:
  Writer(const Connection& connection, absl::string_view name, NodePtr file)
      : Connection(connection), name_(name), file_(std::move(file)) {}

  const std::string& name() const override { return name_; }

  absl::Status Append(absl::string_view bytes) override {
    const MutexLock lock(disk_->mu);
    int error = Admit(DiskOperation::kAppend, name_);
    if (error == kCrashed) return FileError(error, "write", name_);
    if (error != 0) bytes.remove_suffix(disk_->random() % (bytes.size() + 1));
    if (disk_->capacity) {
      const int64_t room =
          std::max<int64_t>(0, *disk_->capacity - disk_->tree.used_bytes());
      if (std::ssize(bytes) > room) error = ENOSPC;
      bytes = bytes.substr(0, room);
    }
    absl::StrAppend(&file_->bytes, bytes);
    return ToStatus(error, "write", name_);
  }

  absl::Status Sync() override {
    const MutexLock lock(disk_->mu);
    ++disk_->waiting_syncs;
    while (era_ == disk_->crashes && disk_->held_path_part &&
           absl::StrContains(name_, *disk_->held_path_part)) {
      disk_->released.Wait(disk_->mu);
    }
    --disk_->waiting_syncs;
    const int error = Admit(DiskOperation::kSync, name_);
    if (error == kCrashed) return FileError(error, "sync", name_);
    const size_t size = file_->bytes.size();
    if (error != 0) {
      file_->bytes.resize(file_->synced_bytes);
      file_->bytes.resize(size, '\0');
    }
    file_->synced_bytes = size;
    if (error == 0 && file_->is_log && disk_->tree.Find(name_) != file_) {
      return FencedError(name_);
    }
    return ToStatus(error, "sync", name_);
  }

 private:
  const std::string name_;
  const NodePtr file_;
};

class SimulatedDisk::Mounted final : public FileSystem, Connection {
 public:
  Mounted(std::shared_ptr<State> disk, int64_t era)
      : Connection(std::move(disk), era) {}

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) override {
    const MutexLock lock(disk_->mu);
    if (const int error = Admit(DiskOperation::kOpen, path)) {
      return FileError(error, "open", path);
    }
    NodePtr file = disk_->tree.Find(path);
    if (file == nullptr) return FileError(ENOENT, "open", path);
    if (file->is_folder) return FileError(EISDIR, "open", path);
    return std::make_unique<Reader>(connection(), path, std::move(file));
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(absl::string_view path,
                                                       FileUse use) override {
    const MutexLock lock(disk_->mu);
    auto file = std::make_shared<Node>(Node{.is_log = use == FileUse::kLog});
    int error = Admit(DiskOperation::kCreate, path);
    if (error == 0) error = disk_->tree.Add(path, file);
    if (error != 0) return FileError(error, "create", path);
    return std::make_unique<Writer>(connection(), path, std::move(file));
  }

  absl::Status CreateFolder(absl::string_view path) override {
    const MutexLock lock(disk_->mu);
    int error = Admit(DiskOperation::kCreate, path);
    std::string folder;
    for (const auto name : absl::StrSplit(path, '/', absl::SkipEmpty())) {
      if (error != 0) break;
      folder = JoinPath(folder, name);
      disk_->tree.Add(folder, std::make_shared<Node>(Node{.is_folder = true}));
      disk_->tree.SyncFolder(FolderOf(folder));
      if (!disk_->tree.Find(folder)->is_folder) error = ENOTDIR;
    }
    return ToStatus(error, "create the folder", path);
  }

  absl::Status SyncFolder(absl::string_view path) override {
    const MutexLock lock(disk_->mu);
    int error = Admit(DiskOperation::kSyncFolder, path);
    if (error == 0) error = disk_->tree.SyncFolder(path);
    return ToStatus(error, "sync", path);
  }

  absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) override {
    const MutexLock lock(disk_->mu);
    if (const int error = Admit(DiskOperation::kList, folder)) {
      return FileError(error, "list", folder);
    }
    const NodePtr node = disk_->tree.Find(folder);
    if (node == nullptr) return FileError(ENOENT, "list", folder);
    if (!node->is_folder) return FileError(ENOTDIR, "list", folder);
    std::vector<std::string> names;
    names.reserve(node->entries.size());
    for (const auto& [name, entry] : node->entries) names.push_back(name);
    return names;
  }

  absl::Status Rename(absl::string_view from, absl::string_view to) override {
    const MutexLock lock(disk_->mu);
    int error = Admit(DiskOperation::kRename, from);
    if (error == 0) error = disk_->tree.Rename(from, to);
    return ToStatus(error, "rename", absl::StrCat(from, " to ", to));
  }

  absl::Status Fence(absl::string_view from, absl::string_view to) override {
    return RenameDurablyIfThere(*this, from, to);
  }

  absl::Status Remove(absl::string_view path) override {
    const MutexLock lock(disk_->mu);
    const int error = Admit(DiskOperation::kRemove, path);
    if (error == 0) disk_->tree.Remove(path);
    return ToStatus(error, "remove", path);
  }

 private:
  const Connection& connection() const { return *this; }
};

SimulatedDisk::SimulatedDisk(uint64_t seed)
    : state_(std::make_shared<State>(seed)) {}

std::shared_ptr<FileSystem> SimulatedDisk::Mount() {
  return std::make_shared<Mounted>(state_, crashes());
}

void SimulatedDisk::CutPower() {
  const MutexLock lock(state_->mu);
  state_->CutPower();
}

void SimulatedDisk::KillProcess() {
  const MutexLock lock(state_->mu);
  state_->KillProcess();
}

void SimulatedDisk::CutPowerAfter(int changes) {
  const MutexLock lock(state_->mu);
  state_->changes_left = changes;
}

int64_t SimulatedDisk::crashes() const {
  const MutexLock lock(state_->mu);
  return state_->crashes;
}

void SimulatedDisk::Inject(DiskFault fault) {
  const MutexLock lock(state_->mu);
  state_->faults.push_back(std::move(fault));
}

void SimulatedDisk::ClearFaults() {
  const MutexLock lock(state_->mu);
  state_->faults.clear();
}

void SimulatedDisk::SetCapacity(std::optional<int64_t> bytes) {
  const MutexLock lock(state_->mu);
  state_->capacity = bytes;
}

int64_t SimulatedDisk::used_bytes() const {
  const MutexLock lock(state_->mu);
  return state_->tree.used_bytes();
}

void SimulatedDisk::HoldSyncs(std::string path_part) {
  const MutexLock lock(state_->mu);
  state_->held_path_part = std::move(path_part);
}

void SimulatedDisk::ReleaseSyncs() {
  const MutexLock lock(state_->mu);
  state_->ReleaseSyncs();
}

int SimulatedDisk::waiting_syncs() const {
  const MutexLock lock(state_->mu);
  return state_->waiting_syncs;
}

absl::Status SimulatedDisk::DamageByte(absl::string_view path, int64_t offset) {
  const MutexLock lock(state_->mu);
  const NodePtr file = state_->tree.Find(path);
  if (file == nullptr) return FileError(ENOENT, "damage", path);
  if (offset < 0 || offset >= std::ssize(file->bytes)) {
    return ReadPastEndError(path, offset, 1);
  }
  file->bytes[offset] = static_cast<char>(~file->bytes[offset]);
  return absl::OkStatus();
}

int64_t SimulatedDisk::count(DiskOperation operation) const {
  const MutexLock lock(state_->mu);
  return state_->counts[operation];
}

}  // namespace stoa
