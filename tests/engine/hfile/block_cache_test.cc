#include "db/engine/hfile/block_cache.h"

#include <gtest/gtest.h>

#include <memory>

#include "db/engine/hfile/block.h"

namespace stoa {
namespace {

constexpr int64_t kBlockBytes = 64 << 10;
constexpr int64_t kCapacity = 100 * kBlockBytes;

class BlockCacheTest : public testing::Test {
 protected:
  static hfile::SharedBlock NewBlock(size_t bytes = kBlockBytes) {
    auto block = std::make_shared<hfile::Block>();
    block->storage.Reset(bytes);
    return block;
  }

  // Reads blocks as HFileReader does, and returns how many were hits.
  int Read(uint64_t file, uint64_t blocks, size_t bytes = kBlockBytes) {
    int hits = 0;
    for (uint64_t i = 0; i < blocks; ++i) {
      if (cache_.Find({file, i}) != nullptr) {
        ++hits;
      } else {
        cache_.Insert({file, i}, NewBlock(bytes));
      }
      EXPECT_LE(cache_.used_bytes(), kCapacity);
    }
    return hits;
  }

  BlockCache cache_{kCapacity};
};

TEST_F(BlockCacheTest, KeepsAllThatFits) {
  EXPECT_EQ(Read(1, 95), 0);
  EXPECT_EQ(Read(1, 95), 95);
  EXPECT_GT(cache_.used_bytes(), 95 * kBlockBytes);
}

TEST_F(BlockCacheTest, ScansDoNotPushOutWhatWasReadAgain) {
  Read(1, 80);
  Read(1, 80);
  Read(2, 2000);
  Read(3, 5, kCapacity / 3);
  EXPECT_EQ(Read(1, 80), 80);
}

TEST_F(BlockCacheTest, ANewWorkingSetReplacesAnOldOne) {
  Read(1, 95);
  Read(1, 95);
  for (int pass = 0; pass < 12; ++pass) Read(2, 50);
  EXPECT_GE(Read(2, 50), 45);
}

TEST_F(BlockCacheTest, ABlockLargerThanTheCacheDisturbsNothing) {
  Read(1, 50);
  Read(2, 1, 2 * kCapacity);
  EXPECT_EQ(cache_.Find({2, 0}), nullptr);
  EXPECT_EQ(Read(1, 50), 50);
}

TEST_F(BlockCacheTest, TinyBlocksAreChargedForTheirRecords) {
  Read(1, 100, 1);
  EXPECT_GT(cache_.used_bytes(), 100 * sizeof(hfile::Block));
}

TEST_F(BlockCacheTest, ABlockThatTwoThreadsLoadedIsKeptOnce) {
  const hfile::SharedBlock first = NewBlock();
  cache_.Insert({1, 0}, first);
  const int64_t used = cache_.used_bytes();
  cache_.Insert({1, 0}, NewBlock());
  EXPECT_EQ(cache_.used_bytes(), used);
  EXPECT_EQ(cache_.Find({1, 0}), first);
}

TEST_F(BlockCacheTest, ErasingAFileFreesItsBlocksFromBothQueues) {
  Read(1, 40);
  Read(1, 40);
  const std::weak_ptr<const hfile::Block> block = cache_.Find({1, 0});
  Read(1, 300);
  ASSERT_FALSE(block.expired());
  cache_.EraseFile(1);
  EXPECT_TRUE(block.expired());
  EXPECT_EQ(cache_.used_bytes(), 0);
}

}  // namespace
}  // namespace stoa
