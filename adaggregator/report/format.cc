#include "adaggregator/report/format.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/files/csv_row.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// One long name does not push every line's numbers off the screen.
constexpr int kMaxCampaignColumns = 40;

std::string Percent(const HourCounts& counts) {
  const std::optional<double> rate = counts.ClickRate();
  return rate ? absl::StrFormat("%.2f%%", 100 * *rate) : "-";
}

std::string Fraction(const HourCounts& counts, absl::string_view otherwise) {
  const std::optional<double> rate = counts.ClickRate();
  return rate ? absl::StrFormat("%.6f", *rate) : std::string(otherwise);
}

absl::Status WriteTable(const Report& report, TextSink sink) {
  int width = DisplayWidth("campaign");
  for (const CampaignCounts& counts : report.campaigns) {
    width = std::clamp(DisplayWidth(Displayable(counts.campaign)), width,
                       kMaxCampaignColumns);
  }
  const auto padded = [width](std::string name) {
    return name.append(std::max(0, width - DisplayWidth(name)), ' ');
  };
  const auto line = [sink](absl::string_view name, absl::string_view hour,
                           const HourCounts& counts) {
    return sink(absl::StrFormat("%s  %-20s  %12d  %10d  %7s\n", name, hour,
                                counts.impressions, counts.clicks,
                                Percent(counts)));
  };
  STOA_RETURN_IF_ERROR(
      sink(absl::StrFormat("%s  %-20s  %12s  %10s  %7s\n", padded("campaign"),
                           "hour", "impressions", "clicks", "ctr")));
  HourCounts total;
  for (const auto& [campaign, hours] : report.campaigns) {
    const std::string name = padded(Displayable(campaign));
    for (const HourCounts& counts : hours) {
      STOA_RETURN_IF_ERROR(line(name, FormatTime(counts.hour), counts));
      total.impressions += counts.impressions;
      total.clicks += counts.clicks;
    }
  }
  return line(padded("total"), "", total);
}

absl::Status WriteCsv(const Report& report, TextSink sink) {
  STOA_RETURN_IF_ERROR(sink("campaign,hour,impressions,clicks,ctr\n"));
  for (const auto& [campaign, hours] : report.campaigns) {
    const std::string cell = CsvCell(campaign);
    for (const HourCounts& counts : hours) {
      STOA_RETURN_IF_ERROR(sink(absl::StrFormat(
          "%s,%s,%d,%d,%s\n", cell, FormatTime(counts.hour), counts.impressions,
          counts.clicks, Fraction(counts, ""))));
    }
  }
  return absl::OkStatus();
}

absl::Status WriteJson(const Report& report, TextSink sink) {
  STOA_RETURN_IF_ERROR(sink("["));
  absl::string_view separator = "\n";
  for (const auto& [campaign, hours] : report.campaigns) {
    const std::string name =
        nlohmann::json(campaign).dump(-1, ' ', /*ensure_ascii=*/true,
                                      nlohmann::json::error_handler_t::replace);
    for (const HourCounts& counts : hours) {
      STOA_RETURN_IF_ERROR(sink(absl::StrFormat(
          R"(%s{"campaign":%s,"hour":"%s","impressions":%d,"clicks":%d,"ctr":%s})",
          separator, name, FormatTime(counts.hour), counts.impressions,
          counts.clicks, Fraction(counts, "null"))));
      separator = ",\n";
    }
  }
  return sink("\n]\n");
}

}  // namespace

absl::Status WriteReport(const Report& report, ReportFormat format,
                         TextSink sink) {
  if (format == ReportFormat::kCsv) return WriteCsv(report, sink);
  if (format == ReportFormat::kJson) return WriteJson(report, sink);
  return WriteTable(report, sink);
}

}  // namespace stoa::ads
