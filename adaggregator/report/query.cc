#include "adaggregator/report/query.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

template <typename... Parts>
absl::Status Refuse(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status CheckChoice(const ReportRequest& request) {
  const absl::string_view p = request.name_prefix;
  if (request.campaign.has_value() + request.sum + request.top.has_value() >
      1) {
    return Refuse("give only one of ", p, "campaign, ", p, "sum and ", p,
                  "top");
  }
  if (!request.top) {
    if (request.rank == Rank::kImpressions) return absl::OkStatus();
    return Refuse(p, "rank needs ", p, "top");
  }
  if (*request.top < 1 || *request.top > kMaxTop) {
    return Refuse(p, "top takes a number from 1 to ", kMaxTop);
  }
  if (request.by.value_or(Step::kTotal) == Step::kTotal) {
    return absl::OkStatus();
  }
  return Refuse(p, "top ranks totals; for hours or days, give ", p, "campaign");
}

// A zero byte would reach into the keys of another campaign.
absl::StatusOr<std::string> CampaignName(absl::string_view text) {
  std::string name = Canonical(text);
  const absl::Status valid = CheckCampaign(name);
  if (valid.ok()) return name;
  return Refuse(Quoted(text), " cannot be a campaign: it ", valid.message());
}

// A date alone is the start of that day, which need not be 00:00.
absl::StatusOr<int64_t> ParseTime(absl::string_view text,
                                  const TimeParser& parser,
                                  const Calendar& calendar) {
  absl::StatusOr<int64_t> time = parser.Parse(text);
  if (time.ok()) return time;
  STOA_ASSIGN_OR_RETURN(const TimeParser times, TimeParser::Create({}));
  STOA_ASSIGN_OR_RETURN(const TimeParser dates,
                        TimeParser::Create({.allow_date_alone = true}));
  if (times.Parse(text).ok()) return Refuse(" ", time.status().message());
  if (const absl::StatusOr<int64_t> midnight = dates.Parse(text);
      midnight.ok()) {
    return calendar.StartOf(absl::ToCivilDay(absl::FromUnixSeconds(*midnight),
                                             absl::UTCTimeZone()));
  }
  return Refuse(
      " is not a time from 1970 to 2099 with one meaning, such as 2019-11-24 "
      "or 2019-11-24T10:00+01:00");
}

absl::StatusOr<std::optional<int64_t>> ParseBound(
    const std::string& name, const std::optional<std::string>& text,
    const TimeParser& parser, const Tables& tables, const Query& query) {
  if (!text) return std::nullopt;
  const absl::StatusOr<int64_t> time =
      ParseTime(absl::StripAsciiWhitespace(*text), parser, query.calendar);
  if (!time.ok()) {
    return Refuse(name, " ", Quoted(*text), time.status().message());
  }
  if ((*time - tables.hour_offset) % kHourSeconds == 0) return *time;
  STOA_RETURN_IF_ERROR(query.CheckZone({*time, *time + 1}));
  const int64_t hour = tables.HourOf(*time);
  return Refuse(name, " ", Quoted(*text),
                " cuts through an hour, whose counts cannot be divided; give ",
                query.calendar.TimeText(hour), " or ",
                query.calendar.TimeText(hour + kHourSeconds));
}

}  // namespace

absl::StatusOr<Query> Query::Create(const Tables& tables,
                                    const ReportRequest& request) {
  STOA_RETURN_IF_ERROR(CheckChoice(request));
  STOA_ASSIGN_OR_RETURN(
      const TimeParser parser,
      TimeParser::Create({.zone = request.time_zone.value_or("UTC")}));
  Query query = {
      .sum = request.sum,
      .top = request.top,
      .rank = request.rank,
      .by = request.by.value_or(request.top ? Step::kTotal : Step::kHour),
      .time_zone = request.time_zone,
      .hour_offset = tables.hour_offset,
      .calendar = Calendar(parser.zone(), tables.hour_offset)};
  if (request.campaign) {
    STOA_ASSIGN_OR_RETURN(query.campaign, CampaignName(*request.campaign));
  }
  const std::string from = absl::StrCat(request.name_prefix, "from");
  const std::string to = absl::StrCat(request.name_prefix, "to");
  STOA_ASSIGN_OR_RETURN(query.from,
                        ParseBound(from, request.from, parser, tables, query));
  STOA_ASSIGN_OR_RETURN(query.to,
                        ParseBound(to, request.to, parser, tables, query));
  if (!query.bounded()) return query;
  if (query.from >= query.to) {
    return Refuse(to, " must be after ", from, "; the range does not include ",
                  to);
  }
  STOA_RETURN_IF_ERROR(query.CheckZone(query.span()));
  return query;
}

Span Query::Narrow(Span data) const {
  return {from.value_or(data.from), to.value_or(data.to)};
}

absl::Status Query::CheckZone(Span span) const {
  if (!time_zone && by != Step::kDay) return absl::OkStatus();
  const std::optional<int64_t> cut = calendar.FirstCut(span);
  if (!cut) return absl::OkStatus();
  const std::string zone = time_zone.value_or("UTC");
  return Refuse(absl::StrFormat(
      "at %s, time zone %s cuts through this data set's hours, which start at "
      "minute %d of UTC and cannot be divided; %sreport in a zone such as %s, "
      "or count the events into a new --table with --align-to %s",
      calendar.TimeText(*cut), zone, hour_offset / 60,
      *cut > span.from ? "end the range by then, " : "",
      ZoneThatFits(hour_offset),
      absl::FormatTime("%Ez", absl::FromUnixSeconds(*cut), calendar.zone())));
}

std::string ZoneThatFits(int64_t hour_offset) {
  if (hour_offset == 0) return "UTC";
  if (hour_offset == 30 * 60) return "Asia/Kolkata";
  if (hour_offset == 15 * 60) return "Asia/Kathmandu";
  return absl::StrFormat("-00:%02d", hour_offset / 60);
}

}  // namespace stoa::ads
