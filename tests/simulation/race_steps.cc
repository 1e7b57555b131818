// Each write of a race also increments a ticket, so the answers tell in which
// order the writes took effect. The model replays them in that order. A call
// that changed nothing must fit in between, in the order of its own thread.

#include <algorithm>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "stoa/bytes.h"
#include "stoa/status.h"
#include "tests/simulation/results.h"
#include "tests/simulation/steps.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {
namespace {

using Kind = Edit::Kind;

constexpr char kTicketQualifier[] = "ticket";
constexpr int kWritesPerThread = 6;

// A write, and then a read of the whole row.
struct Turn {
  Write write;
  Answer answer = Outcome();
  absl::StatusOr<std::optional<Row>> read = std::optional<Row>();
};
using Turns = std::vector<Turn>;

bool Endangers(const Edit& edit, const Put& ticket) {
  if (edit.kind == Kind::kDeleteRow) return true;
  return edit.family == ticket.family &&
         (edit.qualifier == ticket.qualifier ||
          edit.kind == Kind::kDeleteFamily ||
          edit.kind == Kind::kDeleteFamilyVersion);
}

Write NewTicketedWrite(World& world, const ModelTable& table,
                       const std::string& row, const Put& ticket) {
  const Write random = world.generator.NewWrite(table, row);
  Write write{RowMutation(row), random.guard};
  for (const Condition& condition : random.mutation.conditions()) {
    write.mutation.Add(condition);
  }
  // Several threads may try for the same ticket this way, and one can win.
  if (world.random.OneIn(4)) {
    write.mutation.If(EncodeInt64(world.random.Between(1, 10)),
                      CompareOp::kEqual, ticket.family, ticket.qualifier);
  }
  if (!world.random.OneIn(4)) {
    for (const Edit& edit : random.mutation.edits()) {
      if (!Endangers(edit, ticket)) write.mutation.Add(edit);
    }
  }
  write.mutation.Increment(ticket.family, ticket.qualifier, 1);
  return write;
}

// Counts from 1; 0 for a write that had no effect.
size_t TicketOf(const Answer& answer, const Put& ticket) {
  if (!answer.ok()) return 0;
  for (const Put& value : answer->values) {
    if (value.SameColumn(ticket)) return DecodeInt64(value.value).value_or(0);
  }
  return 0;
}

void RunThreads(const Table& table, std::vector<Turns>& threads) {
  std::vector<std::jthread> running;
  running.reserve(threads.size());
  for (Turns& turns : threads) {
    running.emplace_back([&table, &turns] {
      for (Turn& turn : turns) {
        const RowMutation& mutation = turn.write.mutation;
        turn.answer = AnswerOf(
            table.Mutate(mutation, {.durability = Durability::kFsyncWal}));
        turn.read = table.Get(mutation.row(), {.versions = kAllVersions});
      }
    });
  }
}

// `states` has the row before the first ticket and after each.
absl::Status CheckThread(const Turns& turns, const std::vector<Puts>& states,
                         const Rules& rules, Timestamp stamp,
                         const Put& ticket) {
  auto state = states.begin();
  for (const Turn& turn : turns) {
    const auto refuses = [&](const Puts& row) {
      const Answer expected = rules.Resolve(turn.write, row, stamp);
      return expected.status().code() == turn.answer.status().code() &&
             !(expected.ok() && (expected->applied || turn.answer->applied));
    };
    const auto own = states.begin() + TicketOf(turn.answer, ticket);
    if (own == states.begin()) {
      state = std::find_if(state, states.end(), refuses);
    } else {
      state = own > state ? own : states.end();
    }
    if (state == states.end()) {
      return Mismatch("no order explains the answer to %s: %s",
                      Text(turn.write.mutation),
                      turn.answer.status().ToString());
    }

    STOA_RETURN_IF_ERROR(turn.read.status());
    const Puts got = *turn.read ? CellsOf(**turn.read) : Puts();
    state = std::find_if(state, states.end(), [&](const Puts& row) {
      return rules.Visible(row) == got;
    });
    if (state == states.end()) {
      return Mismatch("no order explains the read of %s after %s", Text(got),
                      Text(turn.write.mutation));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RaceOnOneRow(World& world) {
  ModelTable& table = world.PickTable();
  if (!table.enabled || world.trouble != Trouble::kNone) {
    return absl::OkStatus();
  }
  const std::string row = world.generator.RowKey();
  const Put ticket{world.generator.Family(table), kTicketQualifier};
  const Write reset{RowMutation(row).DeleteColumn(
      ticket.family, ticket.qualifier, kLatest - 1)};
  STOA_RETURN_IF_ERROR(Send(world, table, {reset}));

  std::vector<Turns> threads(world.random.Between(2, 4));
  for (Turns& turns : threads) {
    for (int i = 0; i < kWritesPerThread; ++i) {
      Write write = NewTicketedWrite(world, table, row, ticket);
      if (!StaysDecidable(table, write.mutation)) continue;
      turns.push_back({std::move(write)});
    }
  }
  world.Tell("race %d threads", threads.size());
  RunThreads(world.Handle(table), threads);

  std::multimap<size_t, const Turn*> applied;
  for (const Turns& turns : threads) {
    for (const Turn& turn : turns) {
      const size_t number = TicketOf(turn.answer, ticket);
      if (number > 0) applied.emplace(number, &turn);
    }
  }
  std::vector<Puts> states = {table.rows[row].puts};
  for (const auto& [number, turn] : applied) {
    world.Tell("  ticket %d: %s", number, Text(turn->write.mutation));
    STOA_RETURN_IF_ERROR(
        Absorb(world, table, turn->write, Durability::kFsyncWal, turn->answer));
    states.push_back(table.rows[row].puts);
  }
  for (const Turns& turns : threads) {
    STOA_RETURN_IF_ERROR(CheckThread(turns, states,
                                     Rules(table.schema, world.now_ms()),
                                     table.RegionOf(row).last_stamp, ticket));
  }
  return absl::OkStatus();
}

}  // namespace stoa::simulation
