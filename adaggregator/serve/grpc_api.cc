#include "adaggregator/serve/grpc_api.h"

#include <optional>
#include <string>
#include <utility>

#include "adaggregator/report/report.h"
#include "adaggregator/report/search.h"
#include "stoa/ads/v1/reports.grpc.pb.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// With the longest campaigns, a reply stays below gRPC's usual 4 MiB.
constexpr int kRowsInReply = 2000;

template <typename T>
std::optional<T> If(bool present, const T& value) {
  return present ? std::optional(value) : std::nullopt;
}

absl::StatusOr<ReportRequest> FromWire(const v1::GetReportRequest& wire) {
  using Wire = v1::GetReportRequest;
  if (!Wire::Step_IsValid(wire.by()) || !Wire::Rank_IsValid(wire.rank())) {
    return absl::InvalidArgumentError("'by' or 'rank' has an unknown value");
  }
  constexpr std::optional<Step> kSteps[] = {std::nullopt, Step::kHour,
                                            Step::kDay, Step::kTotal};
  return ReportRequest{
      .campaign = If(wire.has_campaign(), wire.campaign()),
      .sum = wire.sum(),
      .top = If(wire.has_top(), wire.top()),
      .rank = wire.rank() == Wire::CLICKS ? Rank::kClicks : Rank::kImpressions,
      .by = kSteps[wire.by()],
      .from = If(wire.has_from_time(), wire.from_time()),
      .to = If(wire.has_to_time(), wire.to_time()),
      .time_zone = If(wire.has_time_zone(), wire.time_zone())};
}

void ToWire(const Completeness& completeness, const Calendar& calendar,
            v1::Completeness& wire) {
  constexpr v1::Completeness::State kStates[] = {v1::Completeness::COMPLETE,
                                                 v1::Completeness::BEHIND,
                                                 v1::Completeness::INCOMPLETE};
  wire.set_state(kStates[static_cast<int>(completeness.state())]);
  wire.set_summary(completeness.Summary(calendar));
  for (const std::string& gap : completeness.gaps) wire.add_gaps(gap);
  wire.set_lag(completeness.lag);
  if (completeness.as_of) {
    wire.set_as_of(calendar.TimeText(*completeness.as_of));
  }
  if (completeness.newest_event) {
    wire.set_newest_event(calendar.TimeText(*completeness.newest_event));
  }
  wire.set_rejected(completeness.rejected);
}

void ToWire(const Counts& counts, v1::ReportRow& wire) {
  wire.set_impressions(counts.impressions);
  wire.set_clicks(counts.clicks);
  if (const std::optional<double> rate = counts.ClickRate()) {
    wire.set_ctr(*rate);
  }
}

absl::Status Answer(const Tables& tables, const v1::GetReportRequest& wire,
                    grpc::ServerWriter<v1::GetReportReply>& writer) {
  STOA_ASSIGN_OR_RETURN(const ReportRequest request, FromWire(wire));
  STOA_ASSIGN_OR_RETURN(Report report, Report::Start(tables, request));
  const Query& query = report.query();
  v1::GetReportReply reply;
  ToWire(report.completeness(), query.calendar, *reply.mutable_completeness());
  while (true) {
    STOA_ASSIGN_OR_RETURN(const std::optional<ReportRow> row, report.Next());
    if (row) {
      v1::ReportRow& added = *reply.add_rows();
      added.set_campaign(row->campaign.data(), row->campaign.size());
      query.calendar.AppendLabel(row->start, query.by, *added.mutable_period());
      ToWire(row->counts, added);
      if (reply.rows_size() < kRowsInReply) continue;
    } else {
      ToWire(report.total(), *reply.mutable_total());
    }
    if (!writer.Write(reply)) return absl::CancelledError("the caller left");
    if (!row) return absl::OkStatus();
    reply.Clear();
  }
}

absl::Status Answer(const Tables& tables,
                    const v1::FindCampaignsRequest& request,
                    v1::FindCampaignsReply& reply) {
  STOA_ASSIGN_OR_RETURN(const int limit,
                        ListLimit(If(request.has_limit(), request.limit())));
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> campaigns,
                        FindCampaigns(tables.hours, request.prefix(), limit));
  reply.mutable_campaigns()->Add(campaigns.begin(), campaigns.end());
  return absl::OkStatus();
}

absl::Status Answer(const Tables& tables,
                    const v1::GetProgressRequest& /*request*/,
                    v1::GetProgressReply& reply) {
  STOA_ASSIGN_OR_RETURN(const apps::sink::Progress progress,
                        apps::sink::ReadProgress(tables));
  ToWire(Completeness::Of(progress), Calendar(), *reply.mutable_completeness());
  reply.set_counted(progress.totals.counted);
  reply.set_ignored(progress.totals.ignored);
  reply.set_rejected(progress.totals.rejected);
  reply.set_hour_offset_seconds(tables.hour_offset);
  for (const apps::sink::SourceProgress& source : progress.sources) {
    v1::GetProgressReply::Source& wire = *reply.add_sources();
    wire.set_name(source.name);
    wire.set_consumed(source.totals.consumed());
    wire.set_lag(source.lag());
    wire.set_seen(FormatTime(absl::ToUnixSeconds(source.seen)));
    wire.set_stopped(source.stopped);
  }
  return absl::OkStatus();
}

absl::Status Answer(const Tables& tables, const v1::ListRejectsRequest& request,
                    v1::ListRejectsReply& reply) {
  STOA_ASSIGN_OR_RETURN(const int limit,
                        ListLimit(If(request.has_limit(), request.limit())));
  STOA_ASSIGN_OR_RETURN(const apps::sink::RejectPage page,
                        apps::sink::ReadRejects(tables, request.page(), limit));
  for (const apps::sink::Reject& reject : page.rejects) {
    v1::ListRejectsReply::Reject& wire = *reply.add_rejects();
    wire.set_where(reject.where);
    wire.set_reason(reject.reason);
    wire.set_record(reject.record);
  }
  reply.set_next_page(page.next_page);
  return absl::OkStatus();
}

class ReportsService final : public v1::Reports::Service {
 public:
  ReportsService(const ServedDataSet& data, apps::Service& service)
      : data_(data), service_(service) {}

  grpc::Status GetReport(
      grpc::ServerContext* context, const v1::GetReportRequest* request,
      grpc::ServerWriter<v1::GetReportReply>* writer) override {
    return Serve(*context, *request, *writer);
  }
  grpc::Status FindCampaigns(grpc::ServerContext* context,
                             const v1::FindCampaignsRequest* request,
                             v1::FindCampaignsReply* reply) override {
    return Serve(*context, *request, *reply);
  }
  grpc::Status GetProgress(grpc::ServerContext* context,
                           const v1::GetProgressRequest* request,
                           v1::GetProgressReply* reply) override {
    return Serve(*context, *request, *reply);
  }
  grpc::Status ListRejects(grpc::ServerContext* context,
                           const v1::ListRejectsRequest* request,
                           v1::ListRejectsReply* reply) override {
    return Serve(*context, *request, *reply);
  }

 private:
  template <typename Request, typename Reply>
  grpc::Status Serve(grpc::ServerContext& context, const Request& request,
                     Reply& reply) {
    return service_.Serve(
        context, data_.readers(), [&](const User& user) -> absl::Status {
          STOA_ASSIGN_OR_RETURN(const Tables tables, data_.OpenFor(user));
          return Answer(tables, request, reply);
        });
  }

  const ServedDataSet& data_;
  apps::Service& service_;
};

}  // namespace

std::shared_ptr<grpc::Service> NewReportsService(const ServedDataSet& data,
                                                 apps::Service& service) {
  return std::make_shared<ReportsService>(data, service);
}

}  // namespace stoa::ads
