#include "tests/simulation/generator.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"
#include "tests/simulation/filters.h"

namespace stoa::simulation {
namespace {

using Kind = Edit::Kind;

constexpr char kUnknownFamily[] = "unknown";

}  // namespace

Generator::Generator(Random& random, const Clock& clock)
    : random_(random),
      clock_(clock),
      qualifiers_{"", kCounterQualifier},
      kinds_(random.Pick({4, 10, 30}), Kind::kPut),
      durabilities_{Durability::kDefault, Durability::kDefault,
                    Durability::kDefault, Durability::kFsyncWal},
      family_ttls_(random.OneIn(2)),
      cell_ttls_(random.OneIn(2)) {
  for (int i = random.Pick({2, 6, 15, 40}); i > 0; --i) {
    rows_.push_back(NewKey());
  }
  for (int i = random.Pick({0, 1, 3, 12}); i > 0; --i) {
    qualifiers_.push_back(NewKey());
  }
  for (const Kind kind :
       {Kind::kIncrement, Kind::kIncrement, Kind::kAppend, Kind::kDeleteVersion,
        Kind::kDeleteVersion, Kind::kDeleteColumn, Kind::kDeleteFamilyVersion,
        Kind::kDeleteFamily, Kind::kDeleteRow}) {
    if (!random.OneIn(4)) kinds_.push_back(kind);
  }
  for (const Durability weak :
       {Durability::kSkipWal, Durability::kAsyncWal, Durability::kSyncWal}) {
    if (random.OneIn(3)) durabilities_.push_back(weak);
  }
}

std::string Generator::NewKey() {
  std::string key;
  for (int i = random_.Between(1, 3); i > 0; --i) {
    key += random_.Pick({'a', 'a', 'b', '\0', '\xFF'});
  }
  if (random_.OneIn(15)) key.append(random_.Between(100, 300), 'b');
  return key;
}

std::string Generator::Bound() {
  if (random_.OneIn(2)) return RowKey();
  return random_.OneIn(3) ? KeyAfter(RowKey()) : NewKey();
}

std::string Generator::Family(const ModelTable& table) {
  return random_.From(table.schema.families).name;
}

// Most values are unique, so that a wrong one shows where it came from.
std::string Generator::Value() {
  if (random_.OneIn(20)) return "";
  std::string value = absl::StrCat("v", ++values_made_);
  const int padding = random_.Below(random_.Pick({1, 10, 40, 300}));
  return value.append(padding, random_.Pick({'.', '\0', '\xFF'}));
}

CompareOp Generator::Operator() {
  return static_cast<CompareOp>(random_.Below(6));
}

Timestamp Generator::NewTimestamp() {
  if (random_.OneIn(100)) return kLatest - 1;
  if (random_.OneIn(3)) return random_.Below(6);
  return clock_.NowMillis() + random_.Between(-4, 2) * random_.Pick({1, 1000});
}

Put Generator::SomePut(const ModelTable& table, const std::string& row) {
  const auto found = table.rows.find(row);
  if (found != table.rows.end() && !found->second.puts.empty()) {
    return random_.From(found->second.puts);
  }
  return {Family(table), Qualifier(), NewTimestamp(), Value()};
}

Tuning Generator::NewTuning() {
  const int fewest_files = random_.Pick({2, 3, 6});
  return {
      .index_block_bytes = random_.Pick({64, 256, 4096}),
      .bloom_block_bytes = random_.Pick({16, 256}),
      .wal_file_bytes = random_.Pick({512, 4096, 1 << 20}),
      .max_wal_files = random_.Pick({2, 8, 1000}),
      .max_memstore_age = absl::Seconds(random_.Pick({5, 3600})),
      .min_compaction_files = fewest_files,
      .max_compaction_files = fewest_files + random_.Below(3),
      .small_file_bytes = random_.Pick({1, 1, 4096}),
      .blocking_files = fewest_files + random_.Pick({2, 20}),
      .major_compaction_period = absl::Seconds(random_.Pick({20, 1'000'000})),
      .small_mob_file_bytes = random_.Pick({1, 4096}),
      .scan_heartbeat = absl::Microseconds(random_.Pick({0, 500'000})),
      .scanner_lease =
          random_.OneIn(4) ? absl::Microseconds(1) : absl::Seconds(60),
      .max_page_bytes = random_.Pick({1, 200, 1 << 20}),
      .reserve_bytes = random_.Pick({1, 8192}),
      .maintenance_period = absl::Milliseconds(random_.Pick({2, 10})),
  };
}

TableSchema Generator::NewTable(std::string name) {
  TableSchema table{.name = std::move(name),
                    .durability = NewDurability(),
                    .flush_bytes = random_.Pick({500, 4000, 1 << 20}),
                    .max_value_bytes = random_.Pick({250, 2000})};
  for (int i = random_.Between(1, 3); i > 0; --i) {
    const std::string family = FamilyName();
    if (table.FindFamily(family) != nullptr) continue;
    table.families.push_back(NewFamily(family));
  }
  return table;
}

FamilySchema Generator::NewFamily(std::string name) {
  FamilySchema family{
      .name = std::move(name),
      .max_versions = random_.Pick({1, 1, 2, 2, 3, kAllVersions}),
      .compression = static_cast<Compression>(random_.Below(5)),
      .encoding = static_cast<Encoding>(random_.Below(5)),
      .bloom = static_cast<BloomType>(random_.Below(4)),
      .block_bytes = random_.Pick({64, 200, 4096}),
      .mob = random_.OneIn(3),
      .mob_threshold_bytes = random_.Pick({1, 8, 30})};
  if (family.bloom == BloomType::kRowPrefix) {
    family.bloom_prefix_bytes = random_.Between(1, 3);
  }
  if (family_ttls_ && random_.OneIn(2)) {
    family.ttl = absl::Seconds(random_.Pick({1, 3, 20}));
    family.min_versions = random_.Between(0, std::min(family.max_versions, 2));
  }
  return family;
}

std::set<std::string> Generator::SplitKeys() {
  std::set<std::string> keys;
  for (int i = random_.Pick({0, 0, 1, 3}); i > 0; --i) keys.insert(Bound());
  return keys;
}

Durability Generator::NewDurability() { return random_.From(durabilities_); }

Write Generator::NewWrite(const ModelTable& table, const std::string& row) {
  Write write{RowMutation(row)};
  for (int i = random_.Pick({1, 1, 2, 3, 8}); i > 0; --i) {
    write.mutation.Add(NewEdit(table, row));
  }
  while (random_.OneIn(6)) AddCondition(table, write);
  return write;
}

Edit Generator::NewEdit(const ModelTable& table, const std::string& row) {
  Edit edit{.kind = random_.From(kinds_),
            .family = random_.OneIn(300) ? kUnknownFamily : Family(table),
            .qualifier = Qualifier(),
            .timestamp = random_.OneIn(2) ? kLatest : NewTimestamp()};
  if (random_.OneIn(4)) {
    const Put target = SomePut(table, row);
    edit.family = target.family;
    edit.qualifier = target.qualifier;
    edit.timestamp = target.timestamp;
  }
  if (edit.kind == Kind::kIncrement && !random_.OneIn(10)) {
    edit.qualifier = kCounterQualifier;
  }

  if (edit.kind == Kind::kIncrement ||
      (edit.kind == Kind::kPut && edit.qualifier == kCounterQualifier)) {
    edit.value =
        EncodeInt64(random_.OneIn(10) ? std::numeric_limits<int64_t>::max()
                                      : random_.Between(-5, 100));
  } else if (edit.kind == Kind::kPut || edit.kind == Kind::kAppend) {
    edit.value = Value();
  } else {
    return edit;
  }
  if (cell_ttls_ && random_.OneIn(4)) {
    edit.ttl_ms = random_.Pick({1, 2, 1000, 5000, 60'000});
  }
  return edit;
}

void Generator::AddCondition(const ModelTable& table, Write& write) {
  if (!write.guard && random_.OneIn(3)) {
    Query query;
    AddFilter(*this, table, {.one_row = true}, query);
    if (query.spec.filter.empty()) return;
    write.mutation.IfMatches(query.spec.filter);
    write.guard = query.sieve;
    return;
  }
  const Put target = SomePut(table, write.mutation.row());
  write.mutation.Add(Condition{random_.OneIn(3) ? "" : target.value, Operator(),
                               target.family, target.qualifier});
}

Query Generator::NewGet(const ModelTable& table) {
  ScanSpec spec{.versions = random_.Pick({1, 2, kAllVersions})};
  for (int i = random_.Pick({0, 0, 1, 4}); i > 0; --i) {
    Column column{Family(table)};
    if (!random_.OneIn(4)) column.qualifier = Qualifier();
    spec.columns.push_back(std::move(column));
  }
  if (random_.OneIn(4)) spec.time.from = SomePut(table).timestamp;
  if (random_.OneIn(4)) spec.time.to = SomePut(table).timestamp;
  if (spec.time.to < spec.time.from) std::swap(spec.time.from, spec.time.to);
  return {std::move(spec)};
}

Query Generator::NewScan(const ModelTable& table) {
  Query query = NewGet(table);
  ScanSpec& spec = query.spec;
  if (random_.OneIn(3)) spec.start = Bound();
  if (random_.OneIn(3)) spec.stop = Bound();
  if (!spec.stop.empty() && spec.stop < spec.start) spec.start.swap(spec.stop);
  if (random_.OneIn(5)) spec.prefix = RowKey().substr(0, random_.Between(1, 3));
  spec.reverse = random_.OneIn(3);
  if (random_.OneIn(4)) spec.limit = random_.Between(1, 5);
  if (random_.OneIn(4)) spec.cells_per_piece = random_.Between(1, 4);
  return query;
}

}  // namespace stoa::simulation
