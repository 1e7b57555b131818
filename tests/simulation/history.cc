#include <vector>

#include "stoa/status.h"
#include "tests/simulation/steps.h"

namespace stoa::simulation {
namespace {

constexpr int kSteps = 400;

using Step = absl::Status (*)(World&);

enum class Reach : uint8_t { kData, kSchema, kNode };

struct Choice {
  Step step;
  int weight;
  Reach reach = Reach::kData;
};

class History {
 public:
  explicit History(World& world) : world_(world) {
    // Each seed has a mix of its own.
    for (Choice& choice : choices_) {
      choice.weight *= world.random.Pick({1, 2, 2, 6});
    }
  }

  absl::Status Run() {
    STOA_RETURN_IF_ERROR(Boot(world_));
    while (world_.model.tables.empty()) {
      STOA_RETURN_IF_ERROR(CreateTable(world_));
    }
    const int trouble_odds = world_.random.Pick({25, 60, kSteps});
    const uint64_t base = world_.random.Below(1 << 30);
    for (int step = 0; step < kSteps; ++step) {
      // So that a race in one step does not change the choice of all others.
      world_.random = Random(base * kSteps + step);
      STOA_RETURN_IF_ERROR(world_.random.OneIn(trouble_odds)
                               ? RunInTrouble()
                               : Choose().step(world_));
    }
    STOA_RETURN_IF_ERROR(Settle(world_, /*after_crash=*/false));
    return CheckNoLeaks(world_);
  }

 private:
  const Choice& Choose() {
    int total = 0;
    for (const Choice& choice : choices_) total += choice.weight;
    int roll = world_.random.Below(total);
    const Choice* choice = choices_.data();
    while (roll >= choice->weight) roll -= choice++->weight;
    return *choice;
  }

  // The rarer steps have the most to go wrong in, so here they are often first.
  const Choice& ChooseInTrouble(bool first) {
    while (true) {
      const Choice& choice = first && world_.random.OneIn(2)
                                 ? world_.random.From(choices_)
                                 : Choose();
      if (choice.reach != Reach::kNode) return choice;
    }
  }

  absl::Status RunInTrouble() {
    StartTrouble(world_);
    const int steps = world_.random.Between(1, 10);
    for (int step = 0; step < steps; ++step) {
      const Choice& choice = ChooseInTrouble(step == 0);
      STOA_RETURN_IF_ERROR(choice.step(world_));
      if (choice.reach == Reach::kSchema) break;
    }
    return EndTrouble(world_);
  }

  World& world_;
  std::vector<Choice> choices_ = {
      {WriteRow, 120},
      {WriteBatch, 40},
      {MoveClock, 40},
      {GetRows, 50},
      {ScanRows, 50},
      {SampleRows, 6},
      {ScanRaw, 12},
      {WriteAndScanRaw, 8},
      {RaceOnOneRow, 4},
      {AggregateRows, 10},
      {HoldScan, 10},
      {AdvanceHeldScan, 25},
      {FlushTable, 40},
      {CompactTable, 12},
      {RaceWithCompaction, 6},
      {CreateTable, 2, Reach::kSchema},
      {AlterTable, 6, Reach::kSchema},
      {ToggleTable, 4, Reach::kSchema},
      {TruncateTable, 1, Reach::kSchema},
      {DropTable, 1, Reach::kSchema},
      {DropNamespace, 1, Reach::kSchema},
      {SplitAtKey, 5, Reach::kSchema},
      {SplitInTheMiddle, 2, Reach::kSchema},
      {MergeRegions, 12, Reach::kSchema},
      {RaceWithSplits, 3, Reach::kSchema},
      {ResizeRegions, 1, Reach::kNode},
      {Reopen, 2, Reach::kNode},
      {Crash, 4, Reach::kNode},
  };
};

}  // namespace

absl::Status RunHistory(World& world) { return History(world).Run(); }

}  // namespace stoa::simulation
