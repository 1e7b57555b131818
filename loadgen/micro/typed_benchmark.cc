// What the typed layer costs. Each benchmark does one job on an embedded
// database in two ways, in turns: through a TypedTable, and through a plain
// Table with the same bytes made and read by hand. Nothing is logged and
// nothing is read from disk, so that no wait hides the difference.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "apps/data/ensure_table.h"
#include "apps/data/typed_table.h"
#include "db/base/check.h"
#include "tests/support/temp_folder.h"

namespace stoa::apps::data {
namespace {

constexpr int64_t kRows = 100'000;
constexpr int64_t kCallsPerTurn = 500;
constexpr int64_t kRowsPerScan = 5'000;
constexpr int kTurns = 400;

using OrderKey = Key<std::string, int64_t>;
using Orders = TypedTable<OrderKey>;
constexpr absl::string_view kCustomer = "customer-17";
constexpr Column<double> kTotal("f", "total");
constexpr Column<absl::string_view> kNote("f", "note");

constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr absl::string_view kEndOfString("\0\1", 2);

std::string RawKey(absl::string_view customer, int64_t number) {
  std::string key(customer);
  key.append(kEndOfString.data(), kEndOfString.size());
  AppendBigEndian<uint64_t>(number ^ kSignBit, key);
  return key;
}

// What a reader makes of a row: it looks at each key part and each column.
int64_t Digest(absl::string_view customer, int64_t number, double total,
               absl::string_view note) {
  return customer.size() + number + static_cast<int64_t>(total) + note.size();
}

int64_t RawDigest(absl::string_view customer, int64_t number, const Row& row) {
  return Digest(customer, number,
                std::bit_cast<double>(row.Int64("f", "total").value()),
                row.Value("f", "note").value());
}

int64_t TypedDigest(const Record<OrderKey>& order) {
  const auto& [customer, number] = order.key();
  return Digest(customer, number, order.Get(kTotal).value(),
                order.Get(kNote).value());
}

struct Tables {
  static TableSchema Schema(std::string name) {
    return {std::move(name), {{"f"}}, Durability::kSkipWal};
  }

  void RawPut(int64_t number) const {
    std::string total;
    AppendBigEndian<int64_t>(std::bit_cast<int64_t>(number * 0.5), total);
    STOA_CHECK(raw.Apply(RowMutation(RawKey(kCustomer, number))
                             .Set("f", "total", std::move(total))
                             .Set("f", "note", note))
                   .ok());
  }
  void TypedPut(int64_t number) const {
    STOA_CHECK(typed
                   .Apply({kCustomer, number}, kTotal.Set(number * 0.5),
                          kNote.Set(note))
                   .ok());
  }
  // Leaves each table as one cached file.
  void Fill() const {
    for (int64_t number = 0; number < kRows; ++number) {
      RawPut(number);
      TypedPut(number);
    }
    for (const Table* table : {&raw, &typed.raw()}) {
      STOA_CHECK(database.admin().Flush(table->name()).ok());
      for (const auto& row : table->Scan()) STOA_CHECK(row.ok());
    }
  }

  const test::TempFolder folder;
  const Database database = Open(folder / "db").value();
  const Table raw = EnsureTable(database, Schema("raw")).value();
  const Orders typed = Orders::Ensure(database, {Schema("typed")}).value();
  const std::string note = std::string(100, 'x');
};

// Of all threads, since a scan fetches ahead on others.
double CpuNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// One side's work in a turn. Both sides must return the same.
using Turn = absl::FunctionRef<int64_t(int64_t turn)>;

void Compare(benchmark::State& state, int64_t rows_per_turn, Turn raw,
             Turn typed) {
  const Turn sides[] = {raw, typed};
  std::vector<double> nanoseconds[2];
  std::vector<double> ratios;
  for (int64_t turn = 0; state.KeepRunning(); ++turn) {
    int64_t results[2];
    for (const int64_t side : {turn % 2, 1 - turn % 2}) {
      const double start = CpuNanoseconds();
      results[side] = sides[side](turn);
      nanoseconds[side].push_back((CpuNanoseconds() - start) / rows_per_turn);
    }
    STOA_CHECK(results[0] == results[1]);
    ratios.push_back(nanoseconds[1].back() / nanoseconds[0].back());
  }
  state.counters["raw_ns"] = Median(nanoseconds[0]);
  state.counters["typed_ns"] = Median(nanoseconds[1]);
  state.counters["extra_percent"] = 100 * (Median(ratios) - 1);
}

// Sums `call` over a turn's rows, which are scattered over the table.
template <typename Call>
auto EachRow(Call call) {
  return [call](int64_t turn) {
    int64_t sum = 0;
    for (int64_t i = 0; i < kCallsPerTurn; ++i) {
      sum += call((turn * kCallsPerTurn + i) * 7919 % kRows);
    }
    return sum;
  };
}

void TypedPut(benchmark::State& state) {
  const Tables tables;
  Compare(state, kCallsPerTurn, EachRow([&](int64_t number) {
            tables.RawPut(number);
            return 1;
          }),
          EachRow([&](int64_t number) {
            tables.TypedPut(number);
            return 1;
          }));
}
BENCHMARK(TypedPut)->Iterations(kTurns);

void TypedGet(benchmark::State& state) {
  const Tables tables;
  tables.Fill();
  const auto raw = [&](int64_t number) {
    return RawDigest(kCustomer, number,
                     *tables.raw.Get(RawKey(kCustomer, number)).value());
  };
  const auto typed = [&](int64_t number) {
    return TypedDigest(*tables.typed.Get({kCustomer, number}).value());
  };
  Compare(state, kCallsPerTurn, EachRow(raw), EachRow(typed));
}
BENCHMARK(TypedGet)->Iterations(kTurns);

int64_t RawScan(const Table& table, ScanSpec spec) {
  int64_t sum = 0;
  for (const auto& row : table.Scan(std::move(spec))) {
    const absl::string_view key = row.value().key();
    const size_t split = key.size() - sizeof(int64_t);
    sum += RawDigest(key.substr(0, split - kEndOfString.size()),
                     LoadBigEndian<uint64_t>(&key[split]) ^ kSignBit, *row);
  }
  return sum;
}

// Within a prefix, the typed side decodes the string once; without, each time.
void TypedScan(benchmark::State& state, bool within_prefix) {
  const Tables tables;
  tables.Fill();
  const auto last_of = [](int64_t turn) {
    return RawKey(kCustomer, turn * kRowsPerScan % kRows - 1);
  };
  const std::string prefix =
      within_prefix ? absl::StrCat(kCustomer, kEndOfString) : "";
  const auto raw = [&](int64_t turn) {
    return RawScan(tables.raw, {.start = KeyAfter(last_of(turn)),
                                .prefix = prefix,
                                .limit = kRowsPerScan});
  };
  const Range<OrderKey> range =
      within_prefix ? Range<OrderKey>(OrderKey::Prefix(kCustomer))
                    : Range<OrderKey>(OrderKey::All());
  const auto typed = [&](int64_t turn) {
    int64_t sum = 0;
    for (const auto& order : tables.typed.Scan(
             range, {.limit = kRowsPerScan, .after = last_of(turn)})) {
      sum += TypedDigest(order.value());
    }
    return sum;
  };
  Compare(state, kRowsPerScan, raw, typed);
}
BENCHMARK_CAPTURE(TypedScan, Prefix, true)->Iterations(kTurns);
BENCHMARK_CAPTURE(TypedScan, All, false)->Iterations(kTurns);

}  // namespace
}  // namespace stoa::apps::data
