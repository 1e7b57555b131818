#include "adaggregator/report/report.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/sink/progress.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

absl::StatusOr<std::vector<CampaignCounts>> ReadCounts(
    const Table& hours, const ReportQuery& query) {
  ScanSpec scan = {.columns = {{kCountFamily}}};
  if (query.campaign) {
    scan.start = HourKey{*query.campaign, query.from}.Encode();
    scan.stop = HourKey{*query.campaign, query.to}.Encode();
  }
  std::vector<CampaignCounts> campaigns;
  for (const absl::StatusOr<Row>& row : hours.Scan(std::move(scan))) {
    if (!row.ok()) return row.status();
    const std::optional<HourKey> key = HourKey::Decode(row->key());
    if (!key) {
      return absl::DataLossError(
          absl::StrFormat("row '%s' of table %s is not a campaign and an hour",
                          Printable(row->key()), hours.name()));
    }
    if (key->hour < query.from || key->hour >= query.to) continue;
    if (campaigns.empty() || campaigns.back().campaign != key->campaign) {
      campaigns.push_back({std::string(key->campaign)});
    }
    campaigns.back().hours.push_back(
        {key->hour, row->Int64(kCountFamily, kImpressionColumn).value_or(0),
         row->Int64(kCountFamily, kClickColumn).value_or(0)});
  }
  // As keys, "10_" comes before "1_".
  std::ranges::sort(campaigns, {}, &CampaignCounts::campaign);
  return campaigns;
}

}  // namespace

std::optional<double> HourCounts::ClickRate() const {
  if (impressions == 0) return std::nullopt;
  return static_cast<double>(clicks) / static_cast<double>(impressions);
}

absl::StatusOr<Report> ReadReport(const Tables& tables,
                                  const ReportQuery& query) {
  Report report;
  STOA_ASSIGN_OR_RETURN(report.campaigns, ReadCounts(tables.hours, query));
  STOA_ASSIGN_OR_RETURN(const auto progress, apps::sink::ReadProgress(tables));
  report.gaps = progress.Gaps();
  return report;
}

}  // namespace stoa::ads
