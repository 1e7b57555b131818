#include <algorithm>
#include <string>

#include "stoa/status.h"
#include "tests/simulation/steps.h"

namespace stoa::simulation {
namespace {

// Returns what the fault gives a reason to fail.
Trouble InjectFault(World& world, int most_before) {
  Random& random = world.random;
  DiskFault fault{
      .path_part = random.Pick({"", "", "wal", "data", ".mob", "meta"}),
      .after = random.Below(most_before),
      .once = random.OneIn(2)};
  if (!random.OneIn(4)) {
    fault.operation = static_cast<DiskOperation>(
        random.Between(0, static_cast<int>(DiskOperation::kRemove)));
  }
  world.Tell("fail operation %d on '%s' after %d%s",
             fault.operation ? static_cast<int>(*fault.operation) : -1,
             fault.path_part, fault.after, fault.once ? ", once" : "");
  world.machine.disk().Inject(fault);
  return fault.operation.value_or(DiskOperation::kCreate) <
                 DiskOperation::kCreate
             ? Trouble::kAll
             : Trouble::kWrites;
}

// Makes the disk fail, fill up or lose power within about so many operations.
Trouble Sabotage(World& world, int most_before) {
  SimulatedDisk& disk = world.machine.disk();
  // A failing disk may lose what it was never asked to sync.
  for (auto& [name, table] : world.model.tables) table.survives_kill = false;
  const int roll = world.random.Below(5);
  if (roll < 2) return InjectFault(world, most_before);
  if (roll == 2) {
    const int room = world.random.Below(most_before * 200);
    world.Tell("leave room for %d bytes", room);
    disk.SetCapacity(disk.used_bytes() + room);
    return Trouble::kWrites;
  }
  const int changes = world.random.Below(most_before);
  world.Tell("cut the power after %d changes", changes);
  disk.CutPowerAfter(changes);
  world.power_failing = true;
  return Trouble::kAll;
}

void Repair(World& world) {
  world.Tell("repair the disk");
  world.machine.disk().ClearFaults();
  world.machine.disk().SetCapacity(std::nullopt);
  world.trouble = Trouble::kNone;
}

absl::Status StopNode(World& world) {
  world.held_scans.clear();
  return world.machine.Stop();
}

void CutPower(World& world) {
  world.Tell("cut the power");
  world.machine.disk().CutPower();
  world.power_failing = false;
  for (auto& [name, table] : world.model.tables) table.survives_kill = false;
  StopNode(world).IgnoreError();
}

absl::Status StartNode(World& world) {
  Machine::Settings settings{
      world.generator.NewTuning(),
      world.random.Pick({1 << 20, Machine::kAmpleMemory}),
      world.random.Pick({0, 0, 13})};
  Tuning& tuning = settings.tuning;
  // A scanner whose first reply is lost holds its files until its lease ends.
  if (settings.loss_period > 0) {
    tuning.scanner_lease =
        std::min(tuning.scanner_lease, absl::Milliseconds(100));
  }
  world.Tell("start with %d bytes, pages of %d, losing one reply in %d",
             settings.memory_bytes, tuning.max_page_bytes,
             settings.loss_period);
  return world.machine.Start(settings);
}

}  // namespace

absl::Status Boot(World& world) {
  while (world.random.OneIn(4)) {
    world.trouble = Sabotage(world, world.random.Pick({5, 30, 150}));
    const absl::Status started = StartNode(world);
    world.Tell("  %s", started.ToString());
    if (!world.ExcusesWrite(started)) STOA_RETURN_IF_ERROR(started);
    Repair(world);
    if (started.ok() && !world.power_failing) break;
    CutPower(world);
  }
  if (!world.machine.running()) STOA_RETURN_IF_ERROR(StartNode(world));
  for (auto& [name, table] : world.model.tables) {
    if (table.survives_kill) table.MarkDurable();
  }
  return Settle(world, /*after_crash=*/true);
}

absl::Status Reopen(World& world) {
  world.Tell("stop");
  STOA_RETURN_IF_ERROR(StopNode(world));
  for (auto& [name, table] : world.model.tables) table.MarkDurable();
  if (world.random.OneIn(2)) CutPower(world);
  return Boot(world);
}

absl::Status Crash(World& world) {
  if (world.random.OneIn(3)) {
    world.Tell("kill the process");
    world.machine.disk().KillProcess();
    StopNode(world).IgnoreError();
  } else {
    CutPower(world);
  }
  return Boot(world);
}

void StartTrouble(World& world) {
  world.trouble = Sabotage(world, world.random.Pick({2, 8, 40}));
  if (world.trouble == Trouble::kAll) world.DisturbScans();
}

absl::Status EndTrouble(World& world) {
  const int roll = world.random.Below(6);
  if (world.power_failing || roll == 0) {
    CutPower(world);
  } else if (roll == 1) {
    world.Tell("stop");
    world.Tell("  %s", StopNode(world).ToString());
  }
  Repair(world);
  if (!world.machine.running()) return Boot(world);
  return Settle(world, /*after_crash=*/false);
}

}  // namespace stoa::simulation
