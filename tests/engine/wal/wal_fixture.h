#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "db/engine/wal/wal.h"
#include "db/engine/wal/wal_reader.h"
#include "db/fs/simulated_file_system.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {

struct Receipt final : Wal::Waiter {
  void OnLogged(const absl::Status& result) override {
    status = result;
    thread = std::this_thread::get_id();
    told = true;
  }
  [[nodiscard]] bool Wait() const {
    return Eventually([this] { return told.load(); });
  }

  std::atomic<bool> told = false;
  absl::Status status;
  std::thread::id thread;
  uint64_t file = 0;
};

// A log in the folder "wal" of a simulated disk.
struct WalOnDisk {
  explicit WalOnDisk(WalOptions options = {}, uint64_t seed = 1) : disk(seed) {
    STOA_EXPECT_OK(fs->CreateFolder("wal"));
    wal = Must(Wal::Create(*fs, "wal", options));
  }

  Receipt& Append(absl::string_view record,
                  Durability durability = Durability::kFsyncWal) {
    Receipt& receipt = receipts.emplace_back();
    receipt.file = wal->Append({record}, durability, receipt);
    return receipt;
  }

  void Write(absl::string_view record,
             Durability durability = Durability::kFsyncWal) {
    const Receipt& receipt = Append(record, durability);
    wal->Commit(/*may_block=*/true);
    ASSERT_TRUE(receipt.Wait());
    STOA_EXPECT_OK(receipt.status);
  }

  absl::StatusOr<std::vector<std::string>> Replay() {
    std::vector<std::string> records;
    STOA_RETURN_IF_ERROR(
        ReadWal(*disk.Mount(), "wal", [&](absl::string_view record) {
          records.emplace_back(record);
          return absl::OkStatus();
        }));
    return records;
  }

  SimulatedDisk disk;
  std::shared_ptr<FileSystem> fs = disk.Mount();
  std::deque<Receipt> receipts;
  std::unique_ptr<Wal> wal;
};

}  // namespace stoa::test
