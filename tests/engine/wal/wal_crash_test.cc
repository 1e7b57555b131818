#include <algorithm>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "db/engine/wal/wal_folder.h"
#include "tests/engine/wal/wal_fixture.h"

namespace stoa::test {
namespace {

using enum Durability;

std::string RecordNumbered(size_t number) {
  return absl::StrCat(number, std::string(number * 7 % 90, '.'));
}

// Appends, commits and removes files at random, on a disk that fails at random,
// until a crash. Then every acknowledged record must be there, in order.
void RunHistory(uint64_t seed) {
  std::mt19937_64 random(seed);
  WalOnDisk log({.file_bytes = 600, .id = seed}, seed);
  const bool faulty = seed % 2 == 0;
  const bool power_cut = seed % 3 != 0;
  if (power_cut) log.disk.CutPowerAfter(static_cast<int>(random() % 120));

  std::vector<Durability> levels;
  uint64_t removed_before = 0;
  for (int step = 0; step < 60 && log.disk.crashes() == 0; ++step) {
    for (uint64_t count = 1 + random() % 3; count > 0; --count) {
      levels.push_back(static_cast<Durability>(1 + random() % 4));
      log.Append(RecordNumbered(levels.size() - 1), levels.back());
    }
    log.wal->Commit(/*may_block=*/true);
    while (!log.receipts.back().told && log.disk.crashes() == 0) {
      std::this_thread::yield();
    }
    if (faulty && random() % 10 == 0) {
      log.disk.Inject({.after = static_cast<int>(random() % 6), .once = true});
    }
    if (random() % 10 == 0) {
      removed_before = std::max(
          removed_before, log.receipts[random() % log.receipts.size()].file);
      log.wal->RemoveFilesBefore(removed_before).IgnoreError();
    }
  }
  power_cut ? log.disk.CutPower() : log.disk.KillProcess();
  log.wal.reset();

  std::set<size_t> replayed;
  for (const std::string& record : Must(log.Replay())) {
    const size_t number = std::stoul(record);
    ASSERT_EQ(record, RecordNumbered(number));
    ASSERT_NE(levels.at(number), kSkipWal);
    const bool repeated = !replayed.insert(number).second;
    ASSERT_TRUE(repeated ? faulty : number == *replayed.rbegin()) << number;
  }
  // On a sound disk, a record that survives takes the earlier ones with it.
  const Durability safe = power_cut || faulty ? kFsyncWal : kSyncWal;
  bool later_survived = false;
  for (size_t number = levels.size(); number-- > 0;) {
    const Receipt& receipt = log.receipts[number];
    ASSERT_TRUE(receipt.told);
    if (levels[number] == kSkipWal || receipt.file < removed_before) continue;
    if ((receipt.status.ok() && levels[number] >= safe) || later_survived) {
      ASSERT_TRUE(replayed.contains(number)) << number;
    }
    later_survived = !faulty && replayed.contains(number);
  }
}

TEST(WalCrashTest, AcknowledgedRecordsSurviveCrashesAndErrors) {
  for (uint64_t seed = 1; seed <= 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    RunHistory(seed);
  }
}

TEST(WalCrashTest, ALogThatIsHalfRemovedStillReads) {
  for (int seed = 0; seed < 60; ++seed) {
    WalOnDisk log({.file_bytes = 1}, seed);
    for (int i = 0; i < 5; ++i) log.Write("record");
    STOA_ASSERT_OK(log.wal->Close());
    log.disk.CutPowerAfter(seed % 8);
    ASSERT_FALSE(RemoveWalFilesBefore(*log.fs, "wal", 5).ok());
    STOA_ASSERT_OK(log.Replay());
  }
}

}  // namespace
}  // namespace stoa::test
