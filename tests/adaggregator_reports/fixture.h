#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "adaggregator/store/tables.h"
#include "apps/sink/checkpoint.h"
#include "apps/subprocess.h"
#include "apps/testing/fixture.h"
#include "stoa/bytes.h"

namespace stoa::test {

// Seconds since 1970 of a time such as 2024-03-01T10:00:00Z.
inline int64_t At(absl::string_view text) {
  absl::Time time;
  EXPECT_TRUE(absl::ParseTime(absl::RFC3339_sec, text, &time, nullptr)) << text;
  return absl::ToUnixSeconds(time);
}

// A database that the program can open too, and ways to fill a data set.
class DataSetFixture : public DatabaseFixture {
 protected:
  DataSetFixture() : DatabaseFixture({.share = true}) {}

  // Created at the first call.
  ads::Tables& tables() {
    if (!tables_) {
      tables_ = Must(ads::Tables::Open(database(), {}, apps::Access::kWrite));
    }
    return *tables_;
  }

  static RowMutation Hour(absl::string_view campaign, int64_t start,
                          int64_t impressions, int64_t clicks) {
    RowMutation row(ads::HourKey{campaign, start}.Encode());
    row.Set(ads::kCountFamily, ads::kImpressionColumn, EncodeInt64(impressions))
        .Set(ads::kCountFamily, ads::kClickColumn, EncodeInt64(clicks));
    return row;
  }

  void Write(std::vector<RowMutation> rows) {
    for (const auto& result : tables().hours.MutateBatch(std::move(rows))) {
      STOA_ASSERT_OK(result);
    }
  }

  // Leaves what a consumer would, after `change` to a partition that was
  // caught up at offset 100.
  template <typename Change>
  void SavePartition(Change change) {
    apps::sink::Checkpoint partition =
        Must(apps::sink::LoadCheckpoints(tables(), {"kafka/c/ads/0"})).at(0);
    partition.kind = apps::sink::SourceProgress::Kind::kPartition;
    partition.name = "topic ads partition 0";
    partition.next = partition.end = 100;
    partition.seen = absl::FromUnixSeconds(At("2024-03-02T00:00:05Z"));
    change(partition);
    STOA_ASSERT_OK(apps::sink::SaveCheckpoint(tables(), partition));
  }

  std::vector<std::string> Command(const std::string& name,
                                   const std::vector<std::string>& more) const {
    std::vector<std::string> command = {STOA_PROGRAM_DIR "/adaggregator", name,
                                        "--db", address()};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }

  // `events` are CSV rows of a campaign, a type and a time.
  void Import(const std::string& events,
              std::vector<std::string> options = {}) {
    options.push_back(files_ / "events.csv");
    std::ofstream(options.back()) << "campaign,type,time\n" << events;
    const apps::Finished import =
        Must(apps::Subprocess::Run(Command("import", options)));
    ASSERT_EQ(import.exit_code, 0) << import.err;
  }

  apps::Finished RunReport(const std::vector<std::string>& options = {}) const {
    return Must(apps::Subprocess::Run(Command("report", options)));
  }

  // Runs `serve` until the test ends, and returns its addresses.
  apps::Subprocess::Addresses Serve(const std::vector<std::string>& options) {
    server = Must(apps::Subprocess::Start(Command("serve", options)));
    return Must(server->WaitUntilReady());
  }

  void RequireLogins() const {
    ASSERT_EQ(Must(apps::Subprocess::Run(
                       {STOA_PROGRAM_DIR "/stoa", "logins", "on", address()}))
                  .exit_code,
              0);
  }

  std::optional<apps::Subprocess> server;

 private:
  TempFolder files_;
  std::optional<ads::Tables> tables_;
};

}  // namespace stoa::test
