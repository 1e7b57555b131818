#include "adaggregator/report/report.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

absl::Status ForEachSeries(const Table& hours, Span span,
                           absl::FunctionRef<absl::Status(Series&)> use) {
  SeriesScan scan(hours, span);
  while (true) {
    STOA_ASSIGN_OR_RETURN(std::optional<Series> series, scan.Next());
    if (!series) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(use(*series));
  }
}

Span ExtentOf(const Series& series) {
  return {series.hours.front().start, series.hours.back().start + kHourSeconds};
}

absl::StatusOr<Series> ReadSum(const Table& hours, Span span) {
  absl::flat_hash_map<int64_t, Counts> sums;
  STOA_RETURN_IF_ERROR(ForEachSeries(hours, span, [&](const Series& series) {
    for (const HourCounts& hour : series.hours) sums[hour.start] += hour.counts;
    return absl::OkStatus();
  }));
  Series sum;
  for (const auto& [start, counts] : sums) sum.hours.push_back({start, counts});
  std::ranges::sort(sum.hours, {}, &HourCounts::start);
  return sum;
}

// The span to read. Where the zone has ever cut through the hours, an open end
// takes a scan to find whether it does so among the data.
absl::StatusOr<Span> CheckedSpan(const Table& hours, const Query& query) {
  if (query.CheckZone(query.span()).ok()) return query.span();
  std::optional<Span> checked;
  STOA_RETURN_IF_ERROR(
      ForEachSeries(hours, query.span(), [&](const Series& series) {
        const Span span = query.Narrow(ExtentOf(series));
        const Span old = checked.value_or(span);
        if (checked && span.from >= old.from && span.to <= old.to) {
          return absl::OkStatus();
        }
        checked = {std::min(span.from, old.from), std::max(span.to, old.to)};
        return query.CheckZone(*checked);
      }));
  return checked.value_or(Span{0, 0});
}

// Each with its total as its only hour, and the best last.
absl::StatusOr<std::vector<Series>> ReadTop(const Table& hours, Span span,
                                            const Query& query) {
  const auto score = [&query](const Series& series) {
    const auto [impressions, clicks] = series.hours.front().counts;
    return query.rank == Rank::kClicks ? std::pair(clicks, impressions)
                                       : std::pair(impressions, clicks);
  };
  const auto better = [&score](const Series& a, const Series& b) {
    return score(a) != score(b) ? score(a) > score(b) : a.campaign < b.campaign;
  };
  std::vector<Series> heap;  // The worst is on top.
  STOA_RETURN_IF_ERROR(ForEachSeries(hours, span, [&](Series& series) {
    HourCounts total = {series.hours.front().start};
    for (const HourCounts& hour : series.hours) total.counts += hour.counts;
    heap.push_back({std::move(series.campaign), {total}});
    std::ranges::push_heap(heap, better);
    if (std::ssize(heap) > *query.top) {
      std::ranges::pop_heap(heap, better);
      heap.pop_back();
    }
    return absl::OkStatus();
  }));
  std::sort(heap.rbegin(), heap.rend(), better);
  return heap;
}

}  // namespace

absl::StatusOr<Report> Report::Start(const Tables& tables,
                                     const ReportRequest& request) {
  STOA_ASSIGN_OR_RETURN(Query query, Query::Create(tables, request));
  STOA_ASSIGN_OR_RETURN(const apps::sink::Progress progress,
                        apps::sink::ReadProgress(tables));
  const bool one_series = query.campaign || query.sum;
  Report report(std::move(query), Completeness::Of(progress));
  STOA_RETURN_IF_ERROR(one_series ? report.ReadOne(tables.hours)
                                  : report.ReadMany(tables.hours));
  report.has_events_ = !report.series_.hours.empty();
  return report;
}

absl::Status Report::ReadOne(const Table& hours) {
  STOA_ASSIGN_OR_RETURN(
      series_, query_.sum ? ReadSum(hours, query_.span())
                          : ReadSeries(hours, query_.span(), *query_.campaign));
  if (!series_.hours.empty()) {
    unfilled_ = query_.Narrow(ExtentOf(series_));
  } else if (query_.bounded()) {
    unfilled_ = query_.span();
  }
  return query_.CheckZone(unfilled_);
}

absl::Status Report::ReadMany(const Table& hours) {
  STOA_ASSIGN_OR_RETURN(const Span span, CheckedSpan(hours, query_));
  if (span.from >= span.to) return absl::OkStatus();
  if (query_.top) {
    STOA_ASSIGN_OR_RETURN(ranked_, ReadTop(hours, span, query_));
  } else {
    scan_.emplace(hours, span);
  }
  return NextSeries().status();
}

absl::StatusOr<bool> Report::NextSeries() {
  std::optional<Series> series;
  if (scan_) {
    STOA_ASSIGN_OR_RETURN(series, scan_->Next());
  } else if (!ranked_.empty()) {
    series = std::move(ranked_.back());
    ranked_.pop_back();
  }
  if (!series) return false;
  series_ = *std::move(series);
  next_hour_ = 0;
  return true;
}

void Report::Preview(absl::FunctionRef<void(absl::string_view)> use) const {
  use(series_.campaign);
  for (const Series& series : scan_ ? scan_->upcoming() : ranked_) {
    use(series.campaign);
  }
}

absl::StatusOr<std::optional<ReportRow>> Report::Next() {
  const std::vector<HourCounts>& hours = series_.hours;
  const bool filling = unfilled_.from < unfilled_.to;
  if (!filling && next_hour_ == hours.size()) {
    STOA_ASSIGN_OR_RETURN(const bool more, NextSeries());
    if (!more) return std::nullopt;
  }
  const Span period = query_.calendar.PeriodOf(
      filling ? unfilled_.from : hours[next_hour_].start, query_.by);
  if (filling) unfilled_.from = period.to;
  ReportRow row = {series_.campaign, period.from};
  while (next_hour_ < hours.size() && hours[next_hour_].start < period.to) {
    row.counts += hours[next_hour_++].counts;
  }
  total_ += row.counts;
  return row;
}

}  // namespace stoa::ads
