#pragma once

#include <cstdint>
#include <memory>

namespace stoa {
namespace hfile {

struct Block;
using SharedBlock = std::shared_ptr<const Block>;

}  // namespace hfile

// Decoded HFile blocks, within a limit in bytes. A block that is read once, as
// in a large scan, never pushes out those that are read again, which may keep
// seven eighths of the room. Thread-safe.
class BlockCache {
 public:
  struct Key {
    uint64_t file_id;
    uint64_t offset;

    bool operator==(const Key&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, Key key) {
      return Hash::combine(std::move(hash), key.file_id, key.offset);
    }
  };

  explicit BlockCache(int64_t capacity_bytes);
  ~BlockCache();

  // Counts the cache's own records too. A block that has left the cache lives
  // on, uncounted, for as long as a cursor stands in it.
  int64_t used_bytes() const;

  // The rest is for HFileReader.
  uint64_t NewFileId();
  // Null if the block is not here.
  hfile::SharedBlock Find(Key key);
  // Does nothing if the block is here already, or would take half of the room.
  void Insert(Key key, hfile::SharedBlock block);
  void EraseFile(uint64_t file_id);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace stoa
