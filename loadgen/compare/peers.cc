#include "loadgen/compare/peers.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <string>

#include "absl/strings/str_cat.h"
#include "loadgen/compare/ad_workloads.h"
#include "loadgen/compare/file_contests.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

constexpr char kHBaseRegions[] = "4";

absl::Status StartHBase(Side& side, int64_t memory_bytes) {
  STOA_ASSIGN_OR_RETURN(const std::string zookeeper,
                        StartTunedHBase(side, memory_bytes));
  return StartJavaDriver(
      side, "HBaseDriver.java",
      {"--zookeeper", zookeeper, "--regions", kHBaseRegions});
}

absl::Status StartStoaServer(Side& side, int64_t memory_bytes) {
  STOA_ASSIGN_OR_RETURN(const std::string address,
                        StartStoa(side, memory_bytes));
  return side.StartDriver({Beside("loadgen"), "drive", "--db", address,
                           "--regions", kHBaseRegions, "--durability",
                           "fsync-wal"});
}

absl::Status StartRocksDb(Side& side, int64_t memory_bytes) {
  const std::string driver = Beside("loadgen-rocksdb");
  if (!std::filesystem::exists(driver)) {
    return absl::FailedPreconditionError(absl::StrCat(
        driver, " is missing; install librocksdb-dev and build again"));
  }
  return side.StartDriver({driver, "--folder", side.folder(), "--cache",
                           absl::StrCat(memory_bytes)});
}

// One region, so that each side has one write buffer.
absl::Status StartStoaEmbedded(Side& side, int64_t memory_bytes) {
  return side.StartDriver({Beside("loadgen"), "drive", "--db",
                           side.folder() + "/data", "--memory",
                           absl::StrCat(memory_bytes), "--regions", "1",
                           "--durability", "sync-wal"});
}

}  // namespace

std::string PeersScript() { return STOA_SOURCE_DIR "/scripts/peers/peers.sh"; }

std::string Beside(const char* program) {
  return std::filesystem::read_symlink("/proc/self/exe")
      .replace_filename(program);
}

absl::StatusOr<std::string> StartTunedHBase(Side& side, int64_t memory_bytes) {
  STOA_ASSIGN_OR_RETURN(
      auto addresses,
      side.StartServer({PeersScript(), "run", "hbase", side.folder(), "--tuned",
                        "--heap", absl::StrCat(memory_bytes >> 20, "m")}));
  return addresses["zookeeper"];
}

absl::StatusOr<std::string> StartStoa(Side& side, int64_t memory_bytes) {
  STOA_ASSIGN_OR_RETURN(
      auto addresses,
      side.StartServer({Beside("stoa"), "start", "--data",
                        side.folder() + "/data", "--port", "0", "--memory",
                        absl::StrCat(memory_bytes)}));
  return "stoa://" + addresses["grpc"];
}

absl::Status StartJavaDriver(Side& side, absl::string_view source,
                             const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {
      PeersScript(),
      "java",
      "-Xms1g",
      "-Xmx1g",
      "-XX:+UseParallelGC",
      absl::StrCat(STOA_SOURCE_DIR "/loadgen/compare/", source)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return side.StartDriver(command);
}

Peer HBase() {
  const Callers async = {.in_flight = 256};
  // HBase's driver divides what is in flight into a batch for each thread.
  const std::vector<Callers> batches = {{.threads = 2, .in_flight = 256},
                                        {.threads = 4, .in_flight = 256},
                                        {.threads = 8, .in_flight = 256}};
  // HBase syncs the increments of a batch one by one, so more threads may help.
  const std::vector<Callers> counting = {{.threads = 4, .in_flight = 256},
                                         {.threads = 16, .in_flight = 256},
                                         {.threads = 32}};
  Peer peer = {.name = "hbase",
               .start_peer = StartHBase,
               .start_stoa = StartStoaServer,
               .warm_up_seconds = 60,
               .contests = {{"get", async, batches},
                            {"put", async, batches},
                            {"increment-hot", async, counting},
                            {"increment-spread", async, counting},
                            {"ycsb-a", async, batches},
                            {.workload = "ad-counts", .hold = HoldAdCounts}}};
  std::ranges::copy(FileContests(), std::back_inserter(peer.contests));
  return peer;
}

Peer RocksDb() {
  const Callers one = {.threads = 1};
  return {.name = "rocksdb",
          .start_peer = StartRocksDb,
          .start_stoa = StartStoaEmbedded,
          .contests = {{"get", one, {one}},
                       {"put", one, {one}},
                       {"short-scan", one, {one}},
                       {"full-scan", one, {one}}}};
}

}  // namespace stoa::loadgen
