#include "tests/api/fixture.h"

#include <random>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "db/client/connect.h"
#include "db/engine/file_name.h"
#include "db/fs/path.h"

namespace stoa::test {
namespace {

std::string Describe(Cell cell, bool with_time) {
  return absl::StrCat(cell.family(), ":", cell.qualifier(),
                      with_time ? absl::StrCat("@", cell.timestamp()) : "",
                      cell.type() == CellType::kPut ? "=" : " deleted",
                      cell.value());
}

}  // namespace

DatabaseTest::DatabaseTest() {
  options_.clock = &clock_;
  options_.tuning.maintenance_period = absl::Milliseconds(10);
}

DatabaseTest::~DatabaseTest() {
  remote_.reset();
  Stop().IgnoreError();
}

const Database& DatabaseTest::db() {
  if (!db_) {
    options_.fs = disk_->Mount();
    node_ = Must(LocalNode::Start(options_));
    network_->Attach(node_);
    db_ = Connect(node_);
  }
  return *db_;
}

void DatabaseTest::Create(std::vector<FamilySchema> families,
                          Strings split_keys) {
  STOA_ASSERT_OK(
      admin().CreateTable({"t", std::move(families)}, std::move(split_keys)));
}

const Table& DatabaseTest::table() {
  if (!table_) table_ = Must(db().OpenTable("t"));
  return *table_;
}

const Table& DatabaseTest::remote() {
  if (!remote_) remote_ = Must(Connect(network_).OpenTable("t"));
  return *remote_;
}

void DatabaseTest::Apply(RowMutation mutation) {
  STOA_ASSERT_OK(table().Apply(std::move(mutation)));
}

void DatabaseTest::Flush() { STOA_ASSERT_OK(admin().Flush("t")); }

void DatabaseTest::Compact(Compaction kind) {
  STOA_ASSERT_OK(admin().Compact("t", kind));
}

absl::Status DatabaseTest::Stop() {
  if (node_ == nullptr) return absl::OkStatus();
  table_.reset();
  db_.reset();
  network_->Attach(nullptr);
  return std::exchange(node_, nullptr)->Stop();
}

void DatabaseTest::Restart() {
  STOA_EXPECT_OK(Stop());
  db();
}

void DatabaseTest::CutPowerAndRestart() {
  network_->Sever();
  disk_->CutPower();
  Stop().IgnoreError();
  db();
}

void DatabaseTest::ReplaceDisk(uint64_t seed) {
  Stop().IgnoreError();
  disk_ = std::make_unique<SimulatedDisk>(seed);
}

std::string DatabaseTest::Read(std::string row, CellSpec cells) {
  const bool with_time = cells.versions > 1;
  Strings parts;
  for (const Row found =
           Must(table().Get(std::move(row), std::move(cells))).value_or(Row());
       const Cell cell : found) {
    parts.push_back(Describe(cell, with_time));
  }
  return absl::StrJoin(parts, " ");
}

std::optional<int64_t> DatabaseTest::Counter(std::string row,
                                             absl::string_view qualifier) {
  return Must(table().Get(std::move(row)))
      .value_or(Row())
      .Int64("f", qualifier);
}

Strings DatabaseTest::Keys(ScanSpec spec) {
  return KeysOf(table().Scan(std::move(spec)));
}

Strings DatabaseTest::Cells(ScanSpec spec) {
  return CellsOf(table().Scan(std::move(spec)));
}

ScanMetrics DatabaseTest::MetricsOf(ScanSpec spec) {
  RowStream stream = table().Scan(std::move(spec));
  for (const absl::StatusOr<Row>& row : stream) STOA_EXPECT_OK(row);
  return stream.metrics();
}

StoreStatus DatabaseTest::Store(absl::string_view family) {
  StoreStatus sum;
  const TableStatus status = Must(admin().DescribeTable("t"));
  for (const RegionStatus& region : status.regions) {
    for (const StoreStatus& store : region.stores) {
      if (store.family != family) continue;
      sum.files += store.files;
      sum.file_bytes += store.file_bytes;
      sum.mob_files += store.mob_files;
      sum.mob_file_bytes += store.mob_file_bytes;
    }
  }
  return sum;
}

Strings DatabaseTest::FilesOnDisk(absl::string_view suffix) {
  return FilesOnDisk(Must(admin().DescribeTable("t")), suffix);
}

Strings DatabaseTest::FilesOnDisk(const TableStatus& table,
                                  absl::string_view suffix) {
  Strings paths;
  for (const RegionStatus& region : table.regions) {
    const std::string folder = RegionFolder(region.id);
    const absl::StatusOr<Strings> names = disk_->Mount()->List(folder);
    if (absl::IsNotFound(names.status())) continue;
    for (const std::string& name : Must(names)) {
      if (absl::EndsWith(name, suffix)) paths.push_back(JoinPath(folder, name));
    }
  }
  return paths;
}

void DatabaseTest::AtEveryStage(absl::FunctionRef<void()> check) {
  const auto check_as = [&](const char* stage) {
    SCOPED_TRACE(stage);
    check();
  };
  check_as("as written");
  CutPowerAndRestart();
  check_as("after a power cut");
  Flush();
  check_as("after a flush");
  Compact();
  check_as("after a major compaction");
  Restart();
  check_as("after a restart");
}

std::string Key(int number) { return absl::StrFormat("row%05d", number); }

std::string Noise(size_t bytes, int seed) {
  std::mt19937_64 random(seed);
  std::string noise;
  while (noise.size() < bytes) AppendBigEndian<uint64_t>(random(), noise);
  noise.resize(bytes);
  return noise;
}

Strings KeysOf(RowStream&& stream) {
  Strings keys;
  for (const absl::StatusOr<Row>& row : stream) {
    keys.emplace_back(row.value().key());
  }
  return keys;
}

Strings CellsOf(RowStream&& stream) {
  Strings cells;
  for (const absl::StatusOr<Row>& row : stream) {
    for (const Cell cell : row.value()) {
      cells.push_back(absl::StrCat(cell.row(), "/", Describe(cell, false)));
    }
  }
  return cells;
}

}  // namespace stoa::test
