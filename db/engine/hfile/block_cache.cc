#include "db/engine/hfile/block_cache.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "db/base/mutex.h"
#include "db/base/prefetch.h"
#include "db/engine/hfile/block.h"

namespace stoa {
namespace {

using hfile::SharedBlock;
using Key = BlockCache::Key;

// A block's slots in a table and a queue, its reference counts, and its share
// of the record of dropped blocks.
constexpr int64_t kRecordBytes = 160;
constexpr int64_t kUsualBlockBytes = 64 << 10;
constexpr int64_t kMaxDroppedRecords = 1 << 20;
constexpr int kShardBits = 6;
// The members of a Block that most searches use come before its heads.
constexpr size_t kHotBlockBytes =
    sizeof(hfile::Block) - sizeof(hfile::RowHeads);

// Part of the table of blocks. A hit locks one shard and nothing else.
class alignas(64) Shard {
 public:
  SharedBlock Find(Key key) {
    MutexLock lock(mutex_);
    const auto entry = entries_.find(key);
    if (entry == entries_.end()) return nullptr;
    Prefetch(entry->second.block.get(), kHotBlockBytes);
    if (!entry->second.was_hit) entry->second.was_hit = true;
    return entry->second.block;
  }

  bool Insert(Key key, SharedBlock block) {
    MutexLock lock(mutex_);
    return entries_.try_emplace(key, Entry{std::move(block)}).second;
  }

  // These require that the block is here.
  bool ClearHit(Key key) {
    MutexLock lock(mutex_);
    return std::exchange(entries_.at(key).was_hit, false);
  }
  SharedBlock Take(Key key) {
    MutexLock lock(mutex_);
    return std::move(entries_.extract(key).mapped().block);
  }

 private:
  struct Entry {
    SharedBlock block;
    bool was_hit = false;
  };

  Mutex mutex_;
  absl::flat_hash_map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

struct Resident {
  Key key;
  int64_t bytes;
};

struct Queue {
  void Push(Resident resident) {
    residents.push_back(resident);
    bytes += resident.bytes;
  }
  Resident Pop() {
    const Resident resident = residents.front();
    residents.pop_front();
    bytes -= resident.bytes;
    return resident;
  }

  std::deque<Resident> residents;
  int64_t bytes = 0;
};

}  // namespace

// Evicts by S3-FIFO, in which a hit only sets a flag. New blocks queue up on
// probation. One that was hit by the time that it reaches the front joins the
// main queue, where it goes round for as long as it is hit once a lap. One that
// was not is dropped, but skips probation if it comes back soon.
class BlockCache::Impl {
 public:
  explicit Impl(int64_t capacity_bytes)
      : capacity_bytes_(capacity_bytes),
        dropped_(std::clamp<int64_t>(capacity_bytes / kUsualBlockBytes, 1,
                                     kMaxDroppedRecords)) {}

  int64_t used_bytes() const {
    MutexLock lock(mutex_);
    return probation_.bytes + main_.bytes;
  }

  uint64_t NewFileId() { return ++last_file_id_; }

  Shard& ShardOf(Key key) { return shards_[Hash(key) >> (64 - kShardBits)]; }

  void Insert(Key key, SharedBlock block) {
    const auto bytes =
        kRecordBytes + static_cast<int64_t>(block->AllocatedBytes());
    if (bytes > capacity_bytes_ / 2) return;
    std::vector<SharedBlock> evicted;  // Freed after the lock is released.
    MutexLock lock(mutex_);
    if (!ShardOf(key).Insert(key, std::move(block))) return;
    (DroppedRecord(key) == Hash(key) ? main_ : probation_).Push({key, bytes});
    // Hits can arrive as fast as the queue turns, so the chances are counted.
    size_t chances = probation_.residents.size() + main_.residents.size();
    while (probation_.bytes + main_.bytes > capacity_bytes_) {
      const bool on_probation = probation_.bytes > capacity_bytes_ / 8;
      const Resident oldest = (on_probation ? probation_ : main_).Pop();
      Shard& shard = ShardOf(oldest.key);
      if (chances > 0 && shard.ClearHit(oldest.key)) {
        --chances;
        main_.Push(oldest);
        continue;
      }
      if (on_probation) DroppedRecord(oldest.key) = Hash(oldest.key);
      evicted.push_back(shard.Take(oldest.key));
    }
  }

  void EraseFile(uint64_t file_id) {
    std::vector<SharedBlock> erased;  // Freed after the lock is released.
    MutexLock lock(mutex_);
    for (Queue* queue : {&probation_, &main_}) {
      std::erase_if(queue->residents, [&](const Resident& resident) {
        if (resident.key.file_id != file_id) return false;
        queue->bytes -= resident.bytes;
        erased.push_back(ShardOf(resident.key).Take(resident.key));
        return true;
      });
    }
  }

 private:
  static uint64_t Hash(Key key) { return absl::Hash<Key>()(key); }

  uint64_t& DroppedRecord(Key key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return dropped_[Hash(key) % dropped_.size()];
  }

  const int64_t capacity_bytes_;
  std::array<Shard, 1 << kShardBits> shards_;
  std::atomic<uint64_t> last_file_id_ = 0;

  // Taken before a shard's. Blocks enter and leave the shards only under it.
  mutable Mutex mutex_;
  Queue probation_ ABSL_GUARDED_BY(mutex_);
  Queue main_ ABSL_GUARDED_BY(mutex_);
  // The hashes of blocks dropped from probation; later ones overwrite them.
  std::vector<uint64_t> dropped_ ABSL_GUARDED_BY(mutex_);
};

BlockCache::BlockCache(int64_t capacity_bytes)
    : impl_(std::make_unique<Impl>(capacity_bytes)) {}

BlockCache::~BlockCache() = default;

int64_t BlockCache::used_bytes() const { return impl_->used_bytes(); }

uint64_t BlockCache::NewFileId() { return impl_->NewFileId(); }

SharedBlock BlockCache::Find(Key key) { return impl_->ShardOf(key).Find(key); }

void BlockCache::Insert(Key key, SharedBlock block) {
  impl_->Insert(key, std::move(block));
}

void BlockCache::EraseFile(uint64_t file_id) { impl_->EraseFile(file_id); }

}  // namespace stoa
