#include "db/engine/wal/wal.h"

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "db/base/cork.h"
#include "db/base/latch.h"
#include "db/fs/posix_file_system.h"
#include "tests/engine/wal/wal_fixture.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using enum Durability;

TEST(WalTest, RecordsOfAnySizeComeBackInOrder) {
  WalOnDisk log;
  const std::vector<std::string> records = {"", "a", std::string(5 << 20, 'b'),
                                            std::string(300, '\0'), "c"};
  for (const std::string& record : records) log.Append(record);
  Receipt parts;
  log.wal->Append({"pa", "", "rts"}, kFsyncWal, parts);
  STOA_ASSERT_OK(log.wal->Close());
  EXPECT_EQ(log.wal->queued_bytes(), 0);

  std::vector<std::string> replayed = Must(log.Replay());
  EXPECT_EQ(replayed.back(), "parts");
  replayed.pop_back();
  EXPECT_TRUE(replayed == records);
}

TEST(WalTest, RecordsThatGatherDuringASyncShareTheNext) {
  WalOnDisk log;
  const int64_t syncs = log.disk.count(DiskOperation::kSync);
  log.disk.HoldSyncs();
  const Receipt& first = log.Append("first");
  log.wal->Commit(/*may_block=*/false);
  ASSERT_TRUE(Eventually([&] { return log.disk.waiting_syncs() == 1; }));
  for (int i = 0; i < 100; ++i) {
    log.Append("more");
    log.wal->Commit(/*may_block=*/true);
  }
  EXPECT_FALSE(first.told);
  EXPECT_GE(log.wal->queued_bytes(), 400);

  log.disk.ReleaseSyncs();
  ASSERT_TRUE(log.receipts.back().Wait());
  EXPECT_EQ(log.disk.count(DiskOperation::kSync), syncs + 2);
}

TEST(WalTest, AWeakWaiterWaitsOnlyForThoseBeforeIt) {
  WalOnDisk log;
  log.disk.HoldSyncs();
  const Receipt& lazy = log.Append("lazy", kAsyncWal);
  const Receipt& written = log.Append("written", kSyncWal);
  const Receipt& synced = log.Append("synced", kDefault);
  const Receipt& skipped = log.Append("skipped", kSkipWal);
  log.wal->Commit(/*may_block=*/false);
  ASSERT_TRUE(Eventually([&] { return log.disk.waiting_syncs() == 1; }));
  EXPECT_TRUE(lazy.told && written.told);
  EXPECT_FALSE(synced.told || skipped.told);

  log.disk.ReleaseSyncs();
  ASSERT_TRUE(skipped.Wait());
  EXPECT_THAT(Must(log.Replay()), ElementsAre("lazy", "written", "synced"));
}

TEST(WalTest, WeakLevelsNeverSync) {
  WalOnDisk log;
  const int64_t syncs = log.disk.count(DiskOperation::kSync);
  log.Write("written", kSyncWal);
  EXPECT_THAT(Must(log.Replay()), ElementsAre("written"));
  log.Write("lazy", kAsyncWal);
  Receipt turn;
  log.wal->Append({}, kFsyncWal, turn);
  log.wal->Commit(/*may_block=*/true);
  ASSERT_TRUE(turn.Wait());
  EXPECT_TRUE(Eventually([&] { return Must(log.Replay()).size() == 2; }));
  EXPECT_EQ(log.disk.count(DiskOperation::kSync), syncs);
}

TEST(WalTest, ACallerDoesTheWorkUnlessItWouldBlock) {
  WalOnDisk log;
  // The background thread also looks by itself, now and then.
  const auto runs_here = [&](Durability durability, bool may_block) {
    const Receipt& receipt = log.Append("record", durability);
    log.wal->Commit(may_block);
    return receipt.Wait() && receipt.thread == std::this_thread::get_id();
  };
  EXPECT_TRUE(Eventually([&] { return runs_here(kFsyncWal, true); }));
  EXPECT_TRUE(Eventually([&] { return runs_here(kSyncWal, false); }));
  EXPECT_FALSE(runs_here(kFsyncWal, false));
}

TEST(WalTest, AWriteThatBlocksIsLeftToTheBackground) {
  WalOnDisk log({.writes_block = true});
  for (int i = 0; i < 20; ++i) {
    const Receipt& receipt = log.Append("record", kSyncWal);
    log.wal->Commit(/*may_block=*/false);
    ASSERT_TRUE(receipt.Wait());
    EXPECT_NE(receipt.thread, std::this_thread::get_id());
  }
}

TEST(WalTest, CommitSoonMayOutliveTheLog) {
  WalOnDisk log;
  const Cork cork;
  const Receipt& receipt = log.Append("record", kSyncWal);
  log.wal->CommitSoon();
  std::thread([&] { log.wal.reset(); }).join();
  EXPECT_TRUE(receipt.told);
}

// Appends again whenever it is told, the way a client does: deferred.
struct Looper final : Wal::Waiter {
  explicit Looper(Wal& log) : wal(log) {}

  void OnLogged(const absl::Status& /*status*/) override {
    ++rounds;
    if (!stop) Cork::Defer([this] { Go(); });
  }
  void Go() {
    wal.Append({"again"}, kSyncWal, *this);
    wal.CommitSoon();
  }

  Wal& wal;
  std::atomic<int> rounds = 0;
  std::atomic<bool> stop = false;
};

TEST(WalTest, WaitersThatKeepAppendingDoNotKeepTheCaller) {
  WalOnDisk log;
  Looper looper(*log.wal);
  looper.Go();
  EXPECT_TRUE(Eventually([&] { return looper.rounds > 100; }));
  looper.stop = true;
  STOA_ASSERT_OK(log.wal->Close());
  EXPECT_THAT(Must(log.Replay()), SizeIs(looper.rounds.load()));
}

TEST(WalTest, OldFilesCanBeRemovedButNotTheCurrentOne) {
  WalOnDisk log({.file_bytes = 1});
  for (const char* record : {"a", "b", "c", "d"}) log.Write(record);
  EXPECT_EQ(log.wal->current_file(), 4);
  STOA_ASSERT_OK(log.wal->RemoveFilesBefore(3));
  EXPECT_THAT(Must(log.Replay()), ElementsAre("c", "d"));
  STOA_ASSERT_OK(log.wal->RemoveFilesBefore(100));
  EXPECT_THAT(Must(log.Replay()), ElementsAre("d"));
}

TEST(WalTest, AFailedSyncMovesItsRecordsToANewFile) {
  WalOnDisk log;
  log.Write("before");
  log.disk.Inject({.operation = DiskOperation::kSync, .once = true});
  log.Write("retried");
  STOA_EXPECT_OK(log.wal->health());
  EXPECT_EQ(log.wal->current_file(), 2);
  log.disk.CutPower();
  EXPECT_THAT(Must(log.Replay()), ElementsAre("before", "retried"));
}

TEST(WalTest, AFullDiskHoldsWritesUpUntilThereIsRoom) {
  WalOnDisk log;
  log.Write("before");
  log.disk.SetCapacity(log.disk.used_bytes());
  const Receipt& held = log.Append("held");
  log.wal->Commit(/*may_block=*/true);
  ASSERT_TRUE(
      Eventually([&] { return log.disk.count(DiskOperation::kCreate) > 6; }));
  STOA_EXPECT_ERROR(log.wal->health(), kResourceExhausted, "No space");
  EXPECT_FALSE(held.told);
  EXPECT_LE(Must(log.fs->List("wal")).size(), 2);

  log.disk.SetCapacity(std::nullopt);
  ASSERT_TRUE(held.Wait());
  STOA_EXPECT_OK(held.status);
  STOA_EXPECT_OK(log.wal->health());
  EXPECT_THAT(Must(log.Replay()), ElementsAre("before", "held"));
}

TEST(WalTest, ClosingAFailingLogTellsEveryWaiter) {
  WalOnDisk log;
  log.disk.Inject({});
  const Receipt& first = log.Append("first");
  log.wal->Commit(/*may_block=*/true);
  const Receipt& second = log.Append("second", kSkipWal);
  STOA_EXPECT_ERROR(log.wal->Close(), kUnavailable, "Input/output error");
  STOA_EXPECT_ERROR(first.status, kUnavailable, "wal/");
  STOA_EXPECT_ERROR(second.status, kUnavailable, "wal/");
  STOA_EXPECT_ERROR(log.wal->Close(), kUnavailable, "Input/output error");
}

TEST(WalTest, CloseTriesOnceMore) {
  WalOnDisk log;
  log.disk.Inject({.operation = DiskOperation::kSync, .once = true});
  const Receipt& receipt = log.Append("record");
  STOA_EXPECT_OK(log.wal->Close());
  STOA_EXPECT_OK(receipt.status);
  EXPECT_THAT(Must(log.Replay()), ElementsAre("record"));
}

TEST(WalTest, NeverCreatesItsFolder) {
  const auto fs = SimulatedDisk().Mount();
  STOA_EXPECT_ERROR(Wal::Create(*fs, "fenced", {}), kNotFound, "fenced/");
  EXPECT_THAT(Must(fs->List("")), IsEmpty());
}

TEST(WalTest, ManyThreadsAreToldInLogOrderOnARealDisk) {
  struct Call final : Wal::Waiter {
    void OnLogged(const absl::Status& status) override {
      STOA_EXPECT_OK(status);
      told->push_back(record);
      done.CountDown();
    }
    std::vector<std::string>* told;
    std::string record;
    Latch done;
  };
  const TempFolder folder;
  const auto fs = NewPosixFileSystem(folder.path());
  const auto wal = Must(Wal::Create(*fs, "", {.file_bytes = 4000, .id = 7}));
  std::vector<std::string> told;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int i = 0; i < 200; ++i) {
        Call call;
        call.told = &told;
        call.record = absl::StrCat(thread, "/", i);
        const Durability levels[] = {kAsyncWal, kSyncWal, kFsyncWal};
        wal->Append({call.record}, levels[i % 3], call);
        wal->Commit(/*may_block=*/i % 2 == 0);
        call.done.Wait();
      }
    });
  }
  threads.clear();
  STOA_ASSERT_OK(wal->Close());

  std::vector<std::string> replayed;
  STOA_ASSERT_OK(ReadWal(*fs, "", [&](absl::string_view record) {
    replayed.emplace_back(record);
    return absl::OkStatus();
  }));
  EXPECT_THAT(told, SizeIs(800));
  EXPECT_EQ(replayed, told);
}

}  // namespace
}  // namespace stoa::test
