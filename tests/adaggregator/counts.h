#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "apps/subprocess.h"
#include "tests/support/status.h"

// Runs the program, and counts events with none of its code.
namespace stoa::test {

inline constexpr char kSharedData[] = STOA_SOURCE_DIR "/../shared/data";

// Impressions and clicks, by campaign and an hour such as 2019-11-24T00:00:00Z.
using Counts =
    std::map<std::pair<std::string, std::string>, std::pair<int64_t, int64_t>>;

inline std::string HourOfMillis(int64_t millis) {
  return absl::FormatTime("%Y-%m-%dT%H:00:00Z", absl::FromUnixMillis(millis),
                          absl::UTCTimeZone());
}

inline std::vector<std::string> Join(std::vector<std::string> first,
                                     const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline apps::Subprocess StartAds(const std::vector<std::string>& arguments) {
  return Must(apps::Subprocess::Start(
      Join({STOA_PROGRAM_DIR "/adaggregator"}, arguments)));
}

inline apps::Finished RunAds(const std::vector<std::string>& arguments) {
  return Must(StartAds(arguments).Wait());
}

inline Counts ReportedCounts(const std::string& db) {
  const apps::Finished report =
      RunAds({"report", "--db", db, "--format", "json"});
  EXPECT_EQ(report.exit_code, 0) << report.err;
  Counts counts;
  const auto json = nlohmann::json::parse(report.out);
  for (const nlohmann::json& row : json.at("rows")) {
    const Counts::key_type key = {row["campaign"], row["hour"]};
    EXPECT_FALSE(counts.contains(key));
    counts[key] = {row["impressions"], row["clicks"]};
  }
  return counts;
}

// JSON events with the default field names, in no order of time.
class EventMaker {
 public:
  explicit EventMaker(int campaigns) : campaigns_(campaigns) {}

  std::vector<std::string> Make(int count) {
    std::vector<std::string> events;
    for (int i = 0; i < count; ++i) {
      const std::string campaign = absl::StrCat("c_", random_() % campaigns_);
      const int64_t millis = 1'700'000'000'000 + random_() % 36'000'000;
      const bool click = random_() % 10 == 0;
      auto& [impressions, clicks] = counts_[{campaign, HourOfMillis(millis)}];
      ++(click ? clicks : impressions);
      events.push_back(absl::StrCat(
          R"({"campaign":")", campaign, R"(","type":")",
          click ? "click" : "impression", R"(","time":)", millis, "}"));
    }
    return events;
  }

  // Of all that were made.
  const Counts& counts() const { return counts_; }

 private:
  const int campaigns_;
  std::mt19937 random_{7};
  Counts counts_;
};

inline std::vector<std::string> ReadLines(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// plista's sample for CLEF NewsREEL. It has no lines where it is absent.
struct PlistaLog {
  Counts Count() const {
    Counts counts;
    for (const std::string& line : lines) {
      nlohmann::json event = nlohmann::json::parse(line);
      if (event["event_type"] != "impression") continue;
      ++counts[{event["context"]["simple"]["27"].dump(),
                HourOfMillis(event["timestamp"])}]
            .first;
    }
    return counts;
  }

  const std::string path = absl::StrCat(kSharedData, "/plista/events.jsonl");
  const std::vector<std::string> lines = ReadLines(path);
  const std::vector<std::string> mapping = {
      "--campaign-field", "context.simple.27", "--time-field",
      "timestamp",        "--type-field",      "event_type"};
};

}  // namespace stoa::test
