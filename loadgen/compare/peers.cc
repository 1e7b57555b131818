#include "loadgen/compare/peers.h"

#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

constexpr char kPeersScript[] = STOA_SOURCE_DIR "/scripts/peers/peers.sh";
constexpr char kHBaseDriver[] =
    STOA_SOURCE_DIR "/loadgen/compare/HBaseDriver.java";
constexpr char kHBaseRegions[] = "4";

std::string Beside(const char* program) {
  return std::filesystem::read_symlink("/proc/self/exe")
      .replace_filename(program);
}

absl::Status StartHBase(Side& side, int64_t memory_bytes) {
  STOA_ASSIGN_OR_RETURN(
      auto addresses,
      side.StartServer({kPeersScript, "run", "hbase", side.folder(), "--tuned",
                        "--heap", absl::StrCat(memory_bytes >> 20, "m")}));
  return side.StartDriver({kPeersScript, "java", "-Xms1g", "-Xmx1g",
                           "-XX:+UseParallelGC", kHBaseDriver, "--zookeeper",
                           addresses["zookeeper"], "--regions", kHBaseRegions});
}

absl::Status StartStoaServer(Side& side, int64_t memory_bytes) {
  STOA_ASSIGN_OR_RETURN(
      auto addresses,
      side.StartServer({Beside("stoa"), "start", "--data",
                        side.folder() + "/data", "--port", "0", "--memory",
                        absl::StrCat(memory_bytes)}));
  return side.StartDriver({Beside("loadgen"), "drive", "--db",
                           "stoa://" + addresses["grpc"], "--regions",
                           kHBaseRegions, "--durability", "fsync-wal"});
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
  return {.name = "hbase",
          .start_peer = StartHBase,
          .start_stoa = StartStoaServer,
          .warm_up_seconds = 60,
          .contests = {{"get", async, batches},
                       {"put", async, batches},
                       {"increment-hot", async, counting},
                       {"increment-spread", async, counting},
                       {"ycsb-a", async, batches}}};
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
