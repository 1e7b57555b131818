#include "tests/simulation/world.h"

#include <cstdio>
#include <utility>

namespace stoa::simulation {
namespace {

constexpr CallOptions kImpatient = {.timeout = absl::Milliseconds(15)};

}  // namespace

bool IsDiskError(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ||
         absl::IsDeadlineExceeded(status);
}

void World::AddToStory(std::string line) {
  if (print_story) absl::FPrintF(stderr, "%s\n", line);
  story.push_back(std::move(line));
}

CallOptions World::ReadOptions() const {
  return trouble == Trouble::kAll ? kImpatient : CallOptions();
}

CallOptions World::WriteOptions() const {
  return trouble != Trouble::kNone ? kImpatient : CallOptions();
}

bool World::ExcusesRead(const absl::Status& status) const {
  return trouble == Trouble::kAll && IsDiskError(status);
}

bool World::ExcusesWrite(const absl::Status& status) const {
  return trouble != Trouble::kNone && IsDiskError(status);
}

void World::Changed(const ModelTable& table) {
  for (HeldScan& scan : held_scans) {
    if (scan.table() == table.schema.name) scan.Observe(table, now_ms());
  }
}

void World::DisturbScans() {
  for (HeldScan& scan : held_scans) scan.Disturb();
}

}  // namespace stoa::simulation
