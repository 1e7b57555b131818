#include "adaggregator/serve/http_api.h"

#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "adaggregator/report/format.h"
#include "adaggregator/report/search.h"
#include "adaggregator/text.h"
#include "apps/http/parameters.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

using apps::http::Request;
using apps::http::Response;
using Json = nlohmann::ordered_json;

struct Switch {
  bool on = false;
};

absl::Status ParseValue(absl::string_view text, Switch& value) {
  if (absl::SimpleAtob(text, &value.on)) return absl::OkStatus();
  return absl::InvalidArgumentError("expected true or false");
}

std::string ContentType(ReportFormat format) {
  if (format == ReportFormat::kJson) return "application/json";
  return format == ReportFormat::kCsv ? "text/csv; charset=utf-8"
                                      : "text/plain; charset=utf-8";
}

// A saved CSV file has only its name to say that it lacks something.
std::string CsvFileName(const Report& report) {
  constexpr size_t kMaxNameBytes = 100;
  const std::string campaign = report.query().campaign.value_or("campaigns");
  const bool incomplete =
      report.completeness().state() == Completeness::State::kIncomplete;
  return absl::StrCat(campaign.size() > kMaxNameBytes ? "campaign" : campaign,
                      incomplete ? "-incomplete" : "", ".csv");
}

void AddCompleteness(const Report& report, Response& response) {
  const Completeness& completeness = report.completeness();
  std::string value =
      absl::StrCat(completeness.StateName(), "; lag=", completeness.lag);
  if (completeness.as_of) {
    absl::StrAppend(&value, "; as-of=", FormatTime(*completeness.as_of));
  }
  response.Set("Stoa-Completeness", std::move(value));
}

absl::StatusOr<Response> GetReport(const Tables& tables,
                                   const Request& request) {
  ReportRequest asked;
  ReportFormat format = ReportFormat::kJson;
  Switch sum;
  Switch download;
  STOA_RETURN_IF_ERROR(ReadParameters(request, {{"campaign", asked.campaign},
                                                {"sum", sum},
                                                {"top", asked.top},
                                                {"rank", asked.rank},
                                                {"by", asked.by},
                                                {"from", asked.from},
                                                {"to", asked.to},
                                                {"time_zone", asked.time_zone},
                                                {"format", format},
                                                {"download", download}}));
  asked.sum = sum.on;
  if (download.on && format != ReportFormat::kCsv) {
    return absl::InvalidArgumentError("download needs format=csv");
  }

  STOA_ASSIGN_OR_RETURN(Report report, Report::Start(tables, asked));
  Response response;
  response.Set("Content-Type", ContentType(format));
  AddCompleteness(report, response);
  if (download.on) response.AsDownload(CsvFileName(report));
  // Without a byte order mark, Excel misreads all but ASCII.
  response.stream = [mark = std::string(download.on ? "\uFEFF" : ""),
                     next = FormatReport(std::move(report), format)]() mutable
      -> absl::StatusOr<std::string> {
    if (mark.empty()) return next();
    return std::exchange(mark, {});
  };
  return response;
}

absl::StatusOr<Response> GetCampaigns(const Tables& tables,
                                      const Request& request) {
  std::string prefix;
  std::optional<int> asked;
  STOA_RETURN_IF_ERROR(
      ReadParameters(request, {{"prefix", prefix}, {"limit", asked}}));
  STOA_ASSIGN_OR_RETURN(const int limit, ListLimit(asked));
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> campaigns,
                        FindCampaigns(tables.hours, prefix, limit));
  return Response::Json(JsonText({{"campaigns", campaigns}}));
}

absl::StatusOr<Response> GetProgress(const Tables& tables,
                                     const Request& request) {
  STOA_RETURN_IF_ERROR(ReadParameters(request, {}));
  STOA_ASSIGN_OR_RETURN(const apps::sink::Progress progress,
                        apps::sink::ReadProgress(tables));
  Json sources = Json::array();
  for (const apps::sink::SourceProgress& source : progress.sources) {
    sources.push_back({{"name", source.name},
                       {"consumed", source.totals.consumed()},
                       {"lag", source.lag()},
                       {"seen", FormatTime(absl::ToUnixSeconds(source.seen))},
                       {"stopped", source.stopped}});
  }
  return Response::Json(JsonText(
      {{"now", FormatTime(absl::ToUnixSeconds(absl::Now()))},
       {"hour_offset_seconds", tables.hour_offset},
       {"time_zone", ZoneThatFits(tables.hour_offset)},
       {"completeness", ToJson(Completeness::Of(progress), Calendar())},
       {"counted", progress.totals.counted},
       {"ignored", progress.totals.ignored},
       {"rejected", progress.totals.rejected},
       {"sources", std::move(sources)}}));
}

absl::StatusOr<Response> GetRejects(const Tables& tables,
                                    const Request& request) {
  std::string name;
  std::optional<int> asked;
  STOA_RETURN_IF_ERROR(
      ReadParameters(request, {{"page", name}, {"limit", asked}}));
  STOA_ASSIGN_OR_RETURN(const int limit, ListLimit(asked));
  STOA_ASSIGN_OR_RETURN(const apps::sink::RejectPage page,
                        apps::sink::ReadRejects(tables, name, limit));
  Json rejects = Json::array();
  for (const apps::sink::Reject& reject : page.rejects) {
    rejects.push_back({{"where", reject.where},
                       {"reason", reject.reason},
                       {"record", Displayable(reject.record)}});
  }
  return Response::Json(JsonText(
      {{"rejects", std::move(rejects)}, {"next_page", page.next_page}}));
}

}  // namespace

void AddApiRoutes(const ServedDataSet& data, apps::http::Routes& routes) {
  using Answer = absl::StatusOr<Response> (*)(const Tables&, const Request&);
  const auto add = [&](const char* path, Answer answer) {
    routes.Add(
        "GET", path, data.readers(),
        [&data, answer](const Request& request) -> absl::StatusOr<Response> {
          STOA_ASSIGN_OR_RETURN(const Tables tables,
                                data.OpenFor(request.user));
          return answer(tables, request);
        });
  };
  add("/api/report", GetReport);
  add("/api/campaigns", GetCampaigns);
  add("/api/progress", GetProgress);
  add("/api/rejects", GetRejects);
}

}  // namespace stoa::ads
