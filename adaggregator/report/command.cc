#include "adaggregator/report/command.h"

#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "adaggregator/report/format.h"
#include "adaggregator/text.h"
#include "apps/output.h"
#include "stoa/log.h"

namespace stoa::ads {
namespace {

struct ReportCommand {
  DataSetOptions data;
  std::optional<std::string> campaign;
  std::optional<std::string> from;
  std::optional<std::string> to;
  ReportFormat format = ReportFormat::kTable;
};

absl::StatusOr<int64_t> ParseBound(absl::string_view option,
                                   const std::optional<std::string>& text,
                                   int64_t otherwise) {
  if (!text) return otherwise;
  STOA_ASSIGN_OR_RETURN(const TimeParser parser,
                        TimeParser::Create({.allow_date_alone = true}));
  absl::StatusOr<int64_t> time = parser.Parse(*text);
  if (time.ok()) return time;
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s takes a time from 1970 to 2099, such as 2019-11-24 or "
      "2019-11-24T10:00+01:00, not %s",
      option, Quoted(*text)));
}

absl::StatusOr<ReportQuery> MakeQuery(const ReportCommand& command) {
  ReportQuery query = {.campaign = command.campaign};
  if (query.campaign) query.campaign = Canonical(*query.campaign);
  STOA_ASSIGN_OR_RETURN(query.from,
                        ParseBound("--from", command.from, query.from));
  STOA_ASSIGN_OR_RETURN(query.to, ParseBound("--to", command.to, query.to));
  if (query.from >= query.to) {
    return absl::InvalidArgumentError(
        "--to must be after --from; the range does not include --to");
  }
  if (query.from % kHourSeconds != 0 || query.to % kHourSeconds != 0) {
    Log(LogLevel::kWarning,
        "the range cuts through an hour of UTC, which is shown whole");
    query.from -= query.from % kHourSeconds;
  }
  return query;
}

absl::Status Run(const ReportCommand& command) {
  STOA_ASSIGN_OR_RETURN(const ReportQuery query, MakeQuery(command));
  STOA_ASSIGN_OR_RETURN(const Tables tables,
                        Tables::Open(command.data, apps::Access::kRead));
  STOA_ASSIGN_OR_RETURN(const Report report, ReadReport(tables, query));
  for (const std::string& gap : report.gaps) {
    Log(LogLevel::kWarning, "the counts are incomplete: %s", gap);
  }
  if (report.campaigns.empty() && query.campaign) {
    Log(LogLevel::kWarning, "campaign %s has no events in this range",
        Quoted(*query.campaign));
  }
  return WriteReport(report, command.format, apps::Print);
}

}  // namespace

void AddReportCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "report", "Prints impressions and clicks by campaign and hour");
  auto& options = command.Own<ReportCommand>();
  options.data.AddTo(command);
  command.Option("--campaign", options.campaign, "Only this one")
      .ValueName("ID");
  command
      .Option("--from", options.from, "Such as 2019-11-24 or 2019-11-24T10:00Z")
      .ValueName("TIME");
  command.Option("--to", options.to, "The end, which is not included")
      .ValueName("TIME");
  command.Choice("--format", options.format,
                 {{"table", ReportFormat::kTable},
                  {"csv", ReportFormat::kCsv},
                  {"json", ReportFormat::kJson}},
                 "How to print it");
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::ads
