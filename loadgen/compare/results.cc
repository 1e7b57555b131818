#include "loadgen/compare/results.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace stoa::loadgen {

double Score::Median() const {
  std::vector<double> sorted = rates;
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double Score::Spread() const {
  const auto [slowest, fastest] = std::ranges::minmax(rates);
  return (fastest - slowest) / Median();
}

std::string FormatText(absl::string_view peer,
                       absl::Span<const Result> results) {
  std::string text = absl::StrFormat(
      "%-16s %-6s %10s %6s %10s %6s %7s  %s's callers\n", "workload", "unit",
      "stoa", "spread", peer, "spread", "ratio", peer);
  for (const Result& result : results) {
    absl::StrAppendFormat(&text, "%-16s %-6s", result.workload.name,
                          result.workload.unit());
    for (const Score* score : {&result.stoa, &result.peer}) {
      absl::StrAppendFormat(&text, " %10.0f %5.0f%%", score->Median(),
                            100 * score->Spread());
    }
    absl::StrAppendFormat(&text, " %6.2fx  %s\n", result.Ratio(),
                          Describe(result.peer.callers));
    if (!result.disk.rates.empty()) {
      absl::StrAppendFormat(
          &text,
          "  (Stoa's server stored %.0f MB/s, %.0f%% of the disk's %.0f)\n",
          result.stored.Median(),
          100 * result.stored.Median() / result.disk.Median(),
          result.disk.Median());
    }
    if (result.stoa.peak_bytes > 0) {
      absl::StrAppendFormat(&text, "  (Stoa's client held at most %d MB)\n",
                            result.stoa.peak_bytes >> 20);
    }
  }
  return text;
}

std::string FormatJson(absl::string_view peer,
                       absl::Span<const Result> results) {
  auto list = nlohmann::ordered_json::array();
  for (const Result& result : results) {
    nlohmann::ordered_json row = {
        {"workload", std::string(result.workload.name)},
        {"records", result.workload.dataset.records},
        {"unit", std::string(result.workload.unit())},
        {"peer_name", std::string(peer)},
        {"ratio", result.Ratio()}};
    const auto add = [&row](const std::string& side, const Score& score) {
      row[side] = score.Median();
      row[side + "_spread"] = score.Spread();
      row[side + "_rounds"] = score.rates;
      row[side + "_callers"] = Describe(score.callers);
      if (score.peak_bytes > 0) row[side + "_peak_bytes"] = score.peak_bytes;
    };
    add("stoa", result.stoa);
    add("peer", result.peer);
    if (!result.disk.rates.empty()) {
      row["stoa_stored"] = result.stored.Median();
      row["disk"] = result.disk.Median();
      row["disk_rounds"] = result.disk.rates;
    }
    list.push_back(row);
  }
  return list.dump(/*indent=*/2) + "\n";
}

}  // namespace stoa::loadgen
