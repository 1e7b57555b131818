#include "loadgen/cluster/rig.h"

#include <stdexcept>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "stoa/buffered_writer.h"
#include "tests/peers/real_hdfs.h"
#include "tests/peers/real_zookeeper.h"
#include "tests/support/status.h"

namespace stoa::loadgen {
namespace {

constexpr int kRegionServers = 3;

test::ProcessClusterOptions OptionsFor(Storage storage,
                                       const test::TempFolder& folder) {
  static const test::RealZooKeeper zookeeper;
  test::ProcessClusterOptions options{.quorum = zookeeper.quorum(),
                                      .root = folder / "root",
                                      .region_servers = 0,
                                      .session_timeout = kSessionTimeout};
  if (storage == Storage::kHdfs) {
    static const test::RealHdfs hdfs;
    options.root = hdfs.url() + options.root;
  }
  return options;
}

std::string RegionStart(int64_t region) {
  return absl::StrFormat("%05d", region);
}

}  // namespace

Rig::Rig(Storage storage, int regions)
    : regions_(regions),
      cluster_(OptionsFor(storage, folder_)),
      table_(CreateTable()) {}

Table Rig::CreateTable() {
  for (int i = 0; i < kRegionServers; ++i) {
    cluster_.AddRegionServer({"--memory", "2GB"});
  }
  cluster_.AwaitWhole();
  std::vector<std::string> starts;
  for (int region = 1; region < regions_; ++region) {
    starts.push_back(RegionStart(region));
  }
  Require(admin().CreateTable({"t", {{"f"}}}, starts));
  return test::Must(cluster_.database().OpenTable("t"));
}

std::string Rig::Key(int64_t row) const {
  constexpr uint64_t kScatter = 0x9E3779B97F4A7C15;
  return absl::StrCat(RegionStart(row % regions_),
                      absl::Hex(row * kScatter, absl::kZeroPad16));
}

void Rig::Load(int64_t first, int64_t rows, size_t value_bytes) const {
  BufferedWriter writer(table_);
  const std::string value(value_bytes, 'v');
  for (int64_t row = first; row < first + rows; ++row) {
    Require(writer.Add(RowMutation(Key(row)).Set("f", "q", value)));
  }
  Require(writer.Flush());
}

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

void TimeOnce(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace stoa::loadgen
