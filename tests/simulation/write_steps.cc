#include <algorithm>
#include <set>
#include <utility>

#include "absl/types/span.h"
#include "stoa/buffered_writer.h"
#include "stoa/status.h"
#include "tests/simulation/gather.h"
#include "tests/simulation/results.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {
namespace {

using Kind = Edit::Kind;

// Each weak write can double the states that a crash may leave a row in.
constexpr size_t kMostCrashStates = 16;

bool DeletesVersion(const Edit& edit) {
  return edit.kind == Kind::kDeleteVersion ||
         edit.kind == Kind::kDeleteFamilyVersion;
}

bool Increments(const Edit& edit) { return edit.kind == Kind::kIncrement; }

Durability Effective(Durability call, const TableSchema& table) {
  if (call == Durability::kDefault) call = table.durability;
  return call == Durability::kDefault ? Durability::kFsyncWal : call;
}

CallOptions Announce(World& world, const ModelTable& table,
                     const std::vector<Write>& writes, Durability durability) {
  const Attributes level = TableSchema{.durability = durability}.ToAttributes();
  for (const Write& write : writes) {
    world.Tell("write %s %s %s", table.schema.name, level.at("DURABILITY"),
               Text(write.mutation));
  }
  return {world.WriteOptions().timeout, durability};
}

absl::Status AbsorbAll(
    World& world, ModelTable& table, const std::vector<Write>& writes,
    Durability durability,
    const std::vector<absl::StatusOr<WriteResult>>& results) {
  for (size_t i = 0; i < writes.size(); ++i) {
    const Answer answer = AnswerOf(results.at(i));
    if (!answer.ok()) world.Tell("  %d: %s", i, answer.status().ToString());
    STOA_RETURN_IF_ERROR(
        WithContext(Absorb(world, table, writes[i],
                           Effective(durability, table.schema), answer),
                    Text(writes[i].mutation)));
  }
  return absl::OkStatus();
}

// The rows must differ.
absl::Status SendAsync(World& world, ModelTable& table,
                       const std::vector<Write>& writes,
                       Durability durability) {
  world.Tell("all at once:");
  const CallOptions options = Announce(world, table, writes, durability);
  return AbsorbAll(world, table, writes, durability,
                   Gather<WriteResult>(writes.size(), [&](size_t i, auto done) {
                     world.Handle(table).MutateAsync(writes[i].mutation,
                                                     std::move(done), options);
                   }));
}

Answer Predict(const World& world, ModelTable& table, const Write& write) {
  if (!table.enabled) return absl::FailedPreconditionError("disabled");
  const std::string& key = write.mutation.row();
  return Rules(table.schema, world.now_ms())
      .Resolve(write, table.rows[key].puts,
               std::max(world.now_ms(), table.RegionOf(key).last_stamp));
}

// A writer reports one failure at most, so the model supplies the answers and
// later reads check them. In trouble the rows must differ.
absl::Status SendBuffered(World& world, ModelTable& table,
                          const std::vector<Write>& writes,
                          Durability durability) {
  world.Tell("through a buffer:");
  BufferedWriter writer(
      world.Handle(table),
      {world.random.Pick({1, 300, 1 << 20}), world.random.Pick({1, 3, 100}),
       Announce(world, table, writes, durability)});
  size_t taken = 0;
  while (taken < writes.size() && writer.Add(writes[taken].mutation).ok()) {
    ++taken;
  }
  const absl::Status flushed = writer.Flush();
  world.Tell("  took %d: %s", taken, flushed.ToString());

  const bool unknown = !flushed.ok() && world.trouble != Trouble::kNone;
  std::set<absl::StatusCode> failures;
  for (const Write& write : absl::MakeSpan(writes).first(taken)) {
    const Answer answer = unknown ? absl::DeadlineExceededError("unknown")
                                  : Predict(world, table, write);
    if (!answer.ok()) failures.insert(answer.status().code());
    if (answer.ok() && !answer->applied) {
      failures.insert(absl::StatusCode::kAborted);
    }
    STOA_RETURN_IF_ERROR(Absorb(world, table, write,
                                Effective(durability, table.schema), answer));
  }
  if (unknown || failures.contains(flushed.code()) ||
      (flushed.ok() && failures.empty() && taken == writes.size())) {
    return absl::OkStatus();
  }
  return Mismatch("the writer should have met %d kinds of failure",
                  failures.size());
}

absl::Status WriteSome(World& world, int count) {
  const auto send = world.random.Pick({Send, Send, SendAsync, SendBuffered});
  const bool rows_differ =
      send == SendAsync ||
      (send == SendBuffered && world.trouble != Trouble::kNone);
  ModelTable& table = world.PickTable();
  const Durability durability = world.generator.NewDurability();
  const bool at_risk =
      world.trouble != Trouble::kNone ||
      Effective(durability, table.schema) != Durability::kFsyncWal;
  std::vector<Write> writes;
  std::set<std::string> rows;
  for (int i = 0; i < count; ++i) {
    Write write = world.generator.NewWrite(table, world.generator.RowKey());
    const std::vector<Edit>& edits = write.mutation.edits();
    if (!StaysDecidable(table, write.mutation)) continue;
    // Neighbouring increments may apply in any order.
    if (!rows.insert(write.mutation.row()).second &&
        (rows_differ || std::ranges::all_of(edits, Increments) ||
         (at_risk && std::ranges::any_of(edits, DeletesVersion)))) {
      continue;
    }
    writes.push_back(std::move(write));
  }
  return send(world, table, writes, durability);
}

// While the clock is behind a region's last stamp, that stamp shows.
absl::Status MakeStampsSure(World& world, ModelTable& table) {
  std::vector<Write> writes;
  for (const auto& [start, region] : table.regions) {
    if (!region.unsure_row) continue;
    writes.push_back(
        {RowMutation(*region.unsure_row)
             .DeleteColumn(table.schema.families[0].name, kUnusedQualifier)});
  }
  return Send(world, table, writes);
}

// A compaction may have dropped what has expired, so the clock stops short of
// bringing any of that back.
absl::StatusOr<int64_t> LongestStepBack(World& world) {
  int64_t earliest = 0;
  for (auto& [name, table] : world.model.tables) {
    if (!table.enabled) return 0;
    STOA_RETURN_IF_ERROR(MakeStampsSure(world, table));
    const Rules rules(table.schema, world.now_ms());
    for (const auto& [key, row] : table.rows) {
      earliest = std::max(earliest, rules.LastExpiry(row.puts));
      for (const Puts& other : row.if_crashed) {
        earliest = std::max(earliest, rules.LastExpiry(other));
      }
    }
  }
  return world.now_ms() - earliest;
}

}  // namespace

bool StaysDecidable(const ModelTable& table, const RowMutation& mutation) {
  const auto found = table.rows.find(mutation.row());
  if (found == table.rows.end()) return true;
  const ModelRow& row = found->second;
  if (row.if_not_landed || row.if_crashed.size() > kMostCrashStates) {
    return false;
  }
  // What a version delete takes along depends on writes that may yet be lost.
  return row.if_crashed.empty() ||
         std::ranges::none_of(mutation.edits(), DeletesVersion);
}

absl::Status Absorb(World& world, ModelTable& table, const Write& write,
                    Durability durability, const Answer& answer) {
  const std::string& key = write.mutation.row();
  const bool excused = world.ExcusesWrite(answer.status());
  if (!table.enabled) {
    if (excused) return absl::OkStatus();
    return CompareCodes(answer.status(), absl::FailedPreconditionError(""));
  }
  ModelRegion& region = table.RegionOf(key);
  if (world.now_ms() > region.last_stamp) region = {world.now_ms(), key};
  if (excused && !absl::IsDeadlineExceeded(answer.status())) {
    return absl::OkStatus();
  }

  ModelRow& row = table.rows[key];
  if (row.if_not_landed) {
    return Mismatch("a write was sent after one with an unknown outcome");
  }
  const absl::StatusOr<Outcome> outcome =
      Rules(table.schema, world.now_ms())
          .Resolve(write, row.puts, region.last_stamp);
  if (!excused) {
    STOA_RETURN_IF_ERROR(CompareCodes(answer.status(), outcome.status()));
  }
  if (!outcome.ok()) return absl::OkStatus();
  if (answer.ok() && (answer->applied != outcome->applied ||
                      answer->values != outcome->values)) {
    return Mismatch("got      applied=%d %s\nexpected applied=%d %s",
                    answer->applied, Text(answer->values), outcome->applied,
                    Text(outcome->values));
  }
  if (outcome->effects.empty()) return absl::OkStatus();

  row.Record(outcome->effects, {answer.ok(), durability});
  if (answer.ok() && durability == Durability::kFsyncWal) {
    region.unsure_row.reset();
  }
  if (!answer.ok() || durability < Durability::kSyncWal) {
    table.survives_kill = false;
  }
  world.Changed(table);
  return absl::OkStatus();
}

absl::Status Send(World& world, ModelTable& table,
                  const std::vector<Write>& writes, Durability durability) {
  if (writes.empty()) return absl::OkStatus();
  const CallOptions options = Announce(world, table, writes, durability);
  std::vector<RowMutation> mutations;
  mutations.reserve(writes.size());
  for (const Write& write : writes) mutations.push_back(write.mutation);
  const Table& handle = world.Handle(table);
  return AbsorbAll(world, table, writes, durability,
                   writes.size() == 1
                       ? std::vector{handle.Mutate(mutations[0], options)}
                       : handle.MutateBatch(mutations, options));
}

absl::Status WriteRow(World& world) { return WriteSome(world, 1); }

absl::Status WriteBatch(World& world) {
  return WriteSome(world, world.random.Between(2, 12));
}

absl::Status MoveClock(World& world) {
  // A write whose outcome is unknown may not have read the clock yet.
  if (world.trouble != Trouble::kNone) return absl::OkStatus();
  int64_t step = world.random.Pick({1, 1, 1, 2, 10, 998, 1000, 3000});
  if (world.random.OneIn(5)) {
    STOA_ASSIGN_OR_RETURN(const int64_t longest, LongestStepBack(world));
    step = -std::min(step, longest);
  }
  world.machine.clock().Advance(absl::Milliseconds(step));
  world.Tell("clock %+d to %d", step, world.now_ms());
  for (const auto& [name, table] : world.model.tables) world.Changed(table);
  return absl::OkStatus();
}

}  // namespace stoa::simulation
