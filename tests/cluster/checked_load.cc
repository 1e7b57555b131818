#include "tests/cluster/checked_load.h"

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/types/span.h"
#include "stoa/bytes.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

constexpr absl::Duration kStepPause = absl::Milliseconds(30);
constexpr absl::Duration kReshapePause = absl::Milliseconds(200);
constexpr int kKindsOfReshape = 4;
// A JVM can take most of a minute to start on a busy machine.
constexpr CallOptions kPatiently = {.timeout = absl::Seconds(100)};

std::string CounterRow(int writer) { return absl::StrCat("writer", writer); }

std::string StepRow(int writer, int64_t step) {
  return absl::StrFormat("%s/%06d", CounterRow(writer), step);
}

Table NewTable(const Database& database, int writers) {
  std::vector<std::string> split_keys;
  split_keys.reserve(writers);
  for (int i = 0; i < writers; ++i) split_keys.push_back(CounterRow(i));
  STOA_EXPECT_OK(database.admin().CreateTable(
      {.name = CheckedLoad::kTable, .families = {{"a"}, {"b"}}}, split_keys));
  return Must(database.OpenTable(CheckedLoad::kTable));
}

// Waits until each count has grown by `amount`.
void AwaitGrowth(absl::Span<const std::atomic<int64_t>> counts, int amount,
                 const std::atomic<bool>& stopping) {
  const std::vector<int64_t> before(counts.begin(), counts.end());
  for (size_t i = 0; i < counts.size(); ++i) {
    const auto has_grown = [&] { return counts[i] >= before[i] + amount; };
    if (!Eventually([&] { return stopping || has_grown(); }) || !has_grown()) {
      throw std::runtime_error("the load makes no progress");
    }
  }
}

}  // namespace

CheckedLoad::CheckedLoad(const std::string& address, const OpenOptions& options)
    : database_(Must(Open(address, options))),
      table_(NewTable(database_, kWriters)),
      second_clients_table_(
          Must(Must(Open(address, options)).OpenTable(kTable))) {
  for (int i = 0; i < kWriters; ++i) {
    Repeat(kStepPause, writer_steps_[i], [this, i] { return Write(i); });
  }
  Repeat(kStepPause, reader_steps_[0], [this] { return GetCounters(table_); });
  Repeat(kStepPause, reader_steps_[1],
         [this] { return GetCounters(second_clients_table_); });
  Repeat(kStepPause, reader_steps_[2],
         [this] { return ScanCounters(second_clients_table_); });
  Repeat(kReshapePause, reshape_attempts_, [this] {
    if (Reshape().ok()) ++reshapes_;
    return absl::OkStatus();
  });
}

void CheckedLoad::AwaitProgress() const {
  AwaitGrowth(writer_steps_, 2, stopping_);
  AwaitGrowth(reader_steps_, 2, stopping_);
}

void CheckedLoad::AwaitReshaping() const {
  AwaitGrowth({&reshapes_, 1}, kKindsOfReshape, stopping_);
}

void CheckedLoad::Stop() {
  stopping_ = true;
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void CheckedLoad::ExpectAllIn(const Database& database) const {
  using Pair = std::pair<std::optional<int64_t>, std::optional<int64_t>>;
  std::map<std::string, Pair> expected;
  int64_t total = 0;
  for (int writer = 0; writer < kWriters; ++writer) {
    const int64_t steps = writer_steps_[writer];
    total += steps;
    expected[CounterRow(writer)] = {steps, steps};
    for (int64_t step = 1; step <= steps; ++step) {
      expected[StepRow(writer, step)] = {step, step};
    }
  }
  expected[kSharedRow] = {total, std::nullopt};

  for (const auto& row : Must(database.OpenTable(kTable)).Scan()) {
    STOA_ASSERT_OK(row);
    const auto written = expected.extract(std::string(row->key()));
    ASSERT_FALSE(written.empty()) << row->key() << " was never written";
    const char* const column = row->Find("a", "step") ? "step" : "count";
    ASSERT_EQ(Pair(row->Int64("a", column), row->Int64("b", column)),
              written.mapped())
        << row->key();
  }
  EXPECT_TRUE(expected.empty())
      << expected.size() << " rows are lost, from " << expected.begin()->first;
}

void CheckedLoad::Repeat(absl::Duration pause, std::atomic<int64_t>& steps,
                         std::function<absl::Status()> step) {
  threads_.emplace_back([this, pause, &steps, step = std::move(step)] {
    for (; !stopping_; absl::SleepFor(pause)) {
      const absl::Status status = step();
      STOA_EXPECT_OK(status);
      if (status.ok()) {
        ++steps;
      } else {
        stopping_ = true;
      }
    }
  });
}

absl::Status CheckedLoad::Write(int writer) {
  const int64_t step = writer_steps_[writer] + 1;
  const std::string value = EncodeInt64(step);
  STOA_ASSIGN_OR_RETURN(const WriteResult result,
                        table_.Mutate(RowMutation(CounterRow(writer))
                                          .Increment("a", "count", 1)
                                          .Set("b", "count", value),
                                      kPatiently));
  if (const auto count = result.values.Int64("a", "count"); count != step) {
    return absl::DataLossError(absl::StrCat(
        CounterRow(writer), " counts ", count.value_or(0), " at step ", step));
  }
  acknowledged_[writer] = step;
  STOA_RETURN_IF_ERROR(table_.Apply(RowMutation(StepRow(writer, step))
                                        .Set("a", "step", value)
                                        .Set("b", "step", value),
                                    kPatiently));
  return table_.Increment(kSharedRow, "a", "count", 1, kPatiently).status();
}

absl::Status CheckedLoad::GetCounters(const Table& table) const {
  for (int writer = 0; writer < kWriters; ++writer) {
    const int64_t least = acknowledged_[writer];
    STOA_ASSIGN_OR_RETURN(const std::optional<Row> row,
                          table.Get(CounterRow(writer), {}, kPatiently));
    STOA_RETURN_IF_ERROR(CheckCounter(writer, row.value_or(Row()), least));
  }
  return absl::OkStatus();
}

absl::Status CheckedLoad::ScanCounters(const Table& table) const {
  const Counts least = Acknowledged();
  std::map<std::string, Row> rows;
  for (const auto& row :
       table.Scan({.columns = {{"a", "count"}, {"b", "count"}}}, kPatiently)) {
    STOA_RETURN_IF_ERROR(row.status());
    if (!rows.emplace(row->key(), *row).second) {
      return absl::DataLossError(absl::StrCat(row->key(), " came twice"));
    }
  }
  for (int writer = 0; writer < kWriters; ++writer) {
    STOA_RETURN_IF_ERROR(
        CheckCounter(writer, rows[CounterRow(writer)], least[writer]));
  }
  return absl::OkStatus();
}

absl::Status CheckedLoad::CheckCounter(int writer, const Row& row,
                                       int64_t least) const {
  const int64_t most = acknowledged_[writer] + 1;
  const int64_t a = row.Int64("a", "count").value_or(0);
  const int64_t b = row.Int64("b", "count").value_or(0);
  if (a == b && least <= a && a <= most) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrFormat("%s reads as %d and %d, not as one number from %d to %d",
                      CounterRow(writer), a, b, least, most));
}

CheckedLoad::Counts CheckedLoad::Acknowledged() const {
  Counts counts;
  std::ranges::copy(acknowledged_, counts.begin());
  return counts;
}

absl::Status CheckedLoad::Reshape() {
  Admin& admin = database_.admin();
  switch (reshapes_ % kKindsOfReshape) {
    case 0:
      return admin.Flush(kTable);
    case 1: {
      const auto writer = static_cast<int>(reshape_attempts_ % kWriters);
      return admin.Split(kTable, StepRow(writer, writer_steps_[writer]));
    }
    case 2:
      return admin.Compact(kTable, Compaction::kMajor);
    default:
      return MergeAnyTwo();
  }
}

absl::Status CheckedLoad::MergeAnyTwo() {
  STOA_ASSIGN_OR_RETURN(const TableStatus table,
                        database_.admin().DescribeTable(kTable));
  const std::vector<RegionStatus>& regions = table.regions;
  // A merge with an unknown outcome is tried again, and could leave too few.
  if (std::ssize(regions) <= kWriters) return absl::OkStatus();
  const size_t first = reshape_attempts_ % (regions.size() - 1);
  return database_.admin().Merge(kTable, regions[first].id,
                                 regions[first + 1].id);
}

}  // namespace stoa::test
