#include "loadgen/run/report.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace stoa::loadgen {
namespace {

using Latencies = std::vector<std::pair<std::string, double>>;

Latencies Microseconds(const Histogram& nanos) {
  Latencies latencies;
  for (const double percent : {50.0, 90.0, 99.0, 99.9, 99.99, 100.0}) {
    latencies.emplace_back(
        percent == 100 ? "max" : absl::StrCat("p", percent),
        static_cast<double>(nanos.Percentile(percent)) / 1e3);
  }
  return latencies;
}

double LongestStallSeconds(const Tally& load) {
  return static_cast<double>(load.latency_ns.max()) / 1e9;
}

}  // namespace

std::string FormatText(const Report& report) {
  const auto& [workload, tally, callers, slowest_second_rows,
               peak_memory_bytes] = report;
  std::string text;
  const auto line = [&text](absl::string_view name, const auto&... pieces) {
    absl::StrAppend(&text, absl::StrFormat("%-15s", name), pieces..., "\n");
  };
  line("workload", workload.name, " on ", workload.dataset.TableName());
  if (callers) line("callers", Describe(*callers));
  line("throughput", absl::StrFormat("%.0f %s (%d operations in %.1f s)",
                                     tally.Rate(workload), workload.unit(),
                                     tally.operations(), tally.seconds));
  if (callers) {
    std::string latencies;
    for (const auto& [name, micros] : Microseconds(tally.latency_ns)) {
      absl::StrAppendFormat(&latencies, "%s%s=%.1f",
                            latencies.empty() ? "" : " ", name, micros);
    }
    line("latency (us)", latencies);
    line("errors", tally.errors);
    line("missing rows", tally.missing_rows);
  } else {
    line("longest stall",
         absl::StrFormat("%.3f s", LongestStallSeconds(tally)));
  }
  if (slowest_second_rows)
    line("slowest second", *slowest_second_rows, " rows");
  if (peak_memory_bytes) line("peak memory", *peak_memory_bytes >> 20, " MB");
  return text;
}

std::string FormatJson(const Report& report) {
  const auto& [workload, tally, callers, slowest_second_rows,
               peak_memory_bytes] = report;
  nlohmann::ordered_json json = {{"workload", std::string(workload.name)},
                                 {"table", workload.dataset.TableName()},
                                 {"records", workload.dataset.records},
                                 {"seconds", tally.seconds},
                                 {"operations", tally.operations()},
                                 {"rows", tally.rows},
                                 {"throughput", tally.Rate(workload)},
                                 {"unit", std::string(workload.unit())},
                                 {"errors", tally.errors},
                                 {"missing_rows", tally.missing_rows}};
  if (callers) {
    json["threads"] = callers->threads;
    json["in_flight"] = callers->in_flight;
    for (const auto& [name, micros] : Microseconds(tally.latency_ns)) {
      json["latency_us"][name] = micros;
    }
  } else {
    json["longest_stall_seconds"] = LongestStallSeconds(tally);
  }
  if (slowest_second_rows) json["slowest_second_rows"] = *slowest_second_rows;
  if (peak_memory_bytes) json["peak_memory_bytes"] = *peak_memory_bytes;
  return json.dump() + "\n";
}

}  // namespace stoa::loadgen
