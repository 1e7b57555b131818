#include "adaggregator/report/series.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_format.h"
#include "adaggregator/store/tables.h"
#include "apps/shutdown.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// Passing this many rows costs about as much as starting a new scan.
constexpr int kRowsBeforeSeek = 256;

absl::StatusOr<HourKey> KeyOf(const absl::StatusOr<Row>& row) {
  if (!row.ok()) return row.status();
  if (const std::optional<HourKey> key = HourKey::Decode(row->key())) {
    return *key;
  }
  return absl::DataLossError(absl::StrFormat(
      "row '%s' is not a campaign and an hour", Printable(row->key())));
}

Counts CountsOf(const Row& row) {
  return {row.Int64(kCountFamily, kImpressionColumn).value_or(0),
          row.Int64(kCountFamily, kClickColumn).value_or(0)};
}

std::string KeyAt(absl::string_view campaign, int64_t time) {
  return HourKey{campaign, std::max<int64_t>(time, 0)}.Encode();
}

}  // namespace

std::optional<double> Counts::ClickRate() const {
  if (impressions == 0) return std::nullopt;
  return static_cast<double>(clicks) / static_cast<double>(impressions);
}

Counts& Counts::operator+=(const Counts& other) {
  impressions += other.impressions;
  clicks += other.clicks;
  return *this;
}

absl::StatusOr<absl::string_view> CampaignOf(const absl::StatusOr<Row>& row) {
  STOA_ASSIGN_OR_RETURN(const HourKey key, KeyOf(row));
  return key.campaign;
}

std::string KeyAfterHoursOf(absl::string_view campaign) {
  // Its first byte is still zero, so it is before the keys of "CAMPAIGN_x".
  return KeyAt(campaign, 2 * kEndOfTime);
}

absl::StatusOr<Series> ReadSeries(const Table& hours, Span span,
                                  std::string campaign) {
  Series series = {std::move(campaign)};
  for (const absl::StatusOr<Row>& row :
       hours.Scan({.start = KeyAt(series.campaign, span.from),
       .stop = KeyAt(series.campaign, span.to),
       .columns = {{kCountFamily}}})) {
    STOA_ASSIGN_OR_RETURN(const HourKey key, KeyOf(row));
    series.hours.push_back({key.hour, CountsOf(*row)});
  }
  return series;
}

SeriesScan::SeriesScan(Table hours, Span span)
    : hours_(std::move(hours)), span_(span) {}

void SeriesScan::Seek(std::string key) {
  rows_ = hours_.Scan({.start = std::move(key), .columns = {{kCountFamily}}});
  rows_->begin();
}

absl::StatusOr<std::optional<Series>> SeriesScan::Next() {
  if (apps::StopRequested()) {
    return absl::UnavailableError("the program is stopping");
  }
  if (!rows_) Seek("");
  std::optional<Series> series;
  int passed = 0;
  for (RowStream::Iterator row(*rows_); row != RowStream::end();) {
    STOA_ASSIGN_OR_RETURN(const HourKey key, KeyOf(*row));
    if (series && series->campaign != key.campaign) break;
    if (key.hour >= span_.from && key.hour < span_.to) {
      if (!series) series = Series{std::string(key.campaign)};
      series->hours.push_back({key.hour, CountsOf(**row)});
    } else if (++passed % kRowsBeforeSeek == 0) {
      Seek(key.hour < span_.from ? KeyAt(key.campaign, span_.from)
                                 : KeyAfterHoursOf(key.campaign));
      continue;
    }
    ++row;
  }
  return series;
}

SortedSeriesScan::SortedSeriesScan(Table hours, Span span, size_t window_bytes)
    : hours_(hours),
      span_(span),
      window_bytes_(window_bytes),
      scan_(std::move(hours), span) {}

absl::StatusOr<std::optional<Series>> SortedSeriesScan::Next() {
  while (true) {
    if (window_.empty()) STOA_RETURN_IF_ERROR(FillWindow());
    if (window_.empty()) return std::nullopt;
    Series series = std::move(window_.back());
    window_.pop_back();
    if (series.hours.empty()) {
      STOA_ASSIGN_OR_RETURN(
          series, ReadSeries(hours_, span_, std::move(series.campaign)));
    }
    if (!series.hours.empty()) return series;
  }
}

absl::Status SortedSeriesScan::FillWindow() {
  for (size_t bytes = 0; !scan_ended_ && bytes < window_bytes_;) {
    STOA_ASSIGN_OR_RETURN(std::optional<Series> series, scan_.Next());
    scan_ended_ = !series;
    if (scan_ended_ || series->campaign <= last_name_) continue;
    bytes += sizeof(Series) + series->campaign.size() +
             series->hours.capacity() * sizeof(HourCounts);
    window_.push_back(*std::move(series));
  }
  if (window_.empty()) return absl::OkStatus();
  // A name that belongs in the window but has a later key can only be a prefix
  // of the last one read. Those come forward, and are passed over later.
  const std::string last = scan_ended_ ? "" : window_.back().campaign;
  for (size_t size = 1; size < last.size(); ++size) {
    std::string prefix = last.substr(0, size);
    if (static_cast<uint8_t>(last[size]) < '_' && prefix > last_name_) {
      window_.push_back({std::move(prefix)});
    }
  }
  std::ranges::sort(window_, std::greater(), &Series::campaign);
  last_name_ = window_.front().campaign;
  return absl::OkStatus();
}

}  // namespace stoa::ads
