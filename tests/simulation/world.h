#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "tests/simulation/generator.h"
#include "tests/simulation/held_scan.h"
#include "tests/simulation/machine.h"
#include "tests/simulation/model.h"
#include "tests/simulation/random.h"

namespace stoa::simulation {

// Which calls the state of the disk gives a reason to fail.
enum class Trouble : uint8_t { kNone, kWrites, kAll };

// Whether a failing disk could explain the error.
bool IsDiskError(const absl::Status& status);

// All that the steps of one history share.
struct World {
  explicit World(uint64_t seed)
      : random(seed), machine(seed), generator(random, machine.clock()) {}

  // Adds a line to the story of the history.
  template <typename... Args>
  void Tell(const absl::FormatSpec<Args...>& format, const Args&... args) {
    AddToStory(absl::StrFormat(format, args...));
  }
  void AddToStory(std::string line);

  // There is always at least one.
  ModelTable& PickTable() { return random.From(model.tables).second; }
  const Table& Handle(const ModelTable& table) const {
    return machine.table(table.schema.name);
  }
  int64_t now_ms() const { return machine.now_ms(); }

  // A call that may fail is given little time, since it would retry for all.
  CallOptions ReadOptions() const;
  CallOptions WriteOptions() const;
  bool ExcusesRead(const absl::Status& status) const;
  bool ExcusesWrite(const absl::Status& status) const;

  // Shows the table's new state to the scans that are held open.
  void Changed(const ModelTable& table);
  void DisturbScans();

  Random random;
  Machine machine;
  Generator generator;
  Model model;
  std::list<HeldScan> held_scans;

  Trouble trouble = Trouble::kNone;
  bool power_failing = false;  // It has been cut, or may be at any moment.
  // Set after a schema change has failed: the model if it did not take effect.
  std::optional<Model> if_not_changed;

  std::vector<std::string> story;
  bool print_story = false;  // As it unfolds.
};

}  // namespace stoa::simulation
