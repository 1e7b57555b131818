#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "db/base/clock.h"
#include "db/fs/simulated_file_system.h"
#include "db/node/local_node.h"
#include "stoa/database.h"
#include "tests/simulation/link.h"

namespace stoa::simulation {

// The real database, on a disk and a clock that the test controls.
class Machine {
 public:
  // With less, a server may drop scanners to make room.
  static constexpr int kAmpleMemory = 32 << 20;

  // They differ from one start to the next.
  struct Settings {
    // Whether one scanner lasts from the first page of a region to the last.
    bool KeepsScanners() const {
      return tuning.scanner_lease > absl::Seconds(1) && loss_period == 0 &&
             memory_bytes == kAmpleMemory;
    }

    Tuning tuning;
    int64_t memory_bytes = 0;
    int loss_period = 0;  // See Link.
  };

  explicit Machine(uint64_t seed) : disk_(seed) {}
  ~Machine() { Stop().IgnoreError(); }

  SimulatedDisk& disk() { return disk_; }
  ManualClock& clock() { return clock_; }
  int64_t now_ms() const { return clock_.NowMillis(); }

  absl::Status Start(const Settings& settings);
  // Also ends a node whose power has been cut. No scan may be open.
  absl::Status Stop();
  bool running() const { return node_ != nullptr; }

  // The rest needs a running node.
  const Settings& settings() const { return settings_; }
  Link& link() const { return *link_; }
  Admin& admin() const { return database_->admin(); }
  // A handle is kept until the node stops, so what it has cached goes stale.
  absl::Status OpenTable(const std::string& name);
  const Table& table(const std::string& name) const { return tables_.at(name); }

 private:
  SimulatedDisk disk_;
  ManualClock clock_{1'000'000};
  Settings settings_;
  std::shared_ptr<LocalNode> node_;
  std::shared_ptr<Link> link_;
  std::optional<Database> database_;
  std::map<std::string, Table> tables_;
};

}  // namespace stoa::simulation
