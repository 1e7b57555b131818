#include "adaggregator/report/command.h"

#include <iostream>
#include <string>
#include <utility>

#include "adaggregator/report/format.h"
#include "adaggregator/text.h"
#include "apps/output.h"
#include "stoa/log.h"

namespace stoa::ads {
namespace {

struct ReportCommand {
  DataSetOptions data;
  ReportRequest request = {.name_prefix = "--"};
  ReportFormat format = ReportFormat::kTable;
};

// What a reader must know, also one who has sent the rows to a file.
void Remark(const Report& report, ReportFormat format) {
  const Query& query = report.query();
  const std::string summary = report.completeness().Summary(query.calendar);
  if (report.completeness().state() == Completeness::State::kIncomplete) {
    Log(LogLevel::kWarning, "%s", summary);
  } else if (format == ReportFormat::kCsv) {
    std::cerr << "adaggregator: " + summary + "\n";
  }
  if (query.campaign && !report.has_events()) {
    Log(LogLevel::kWarning, "campaign %s has no events in this range",
        Quoted(*query.campaign));
  }
}

absl::Status Run(const ReportCommand& command) {
  STOA_ASSIGN_OR_RETURN(const Tables tables,
                        Tables::Open(command.data, apps::Access::kRead));
  STOA_ASSIGN_OR_RETURN(Report report, Report::Start(tables, command.request));
  Remark(report, command.format);
  auto next_piece = FormatReport(std::move(report), command.format);
  while (true) {
    STOA_ASSIGN_OR_RETURN(const std::string piece, next_piece());
    if (piece.empty()) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(apps::Print(piece));
  }
}

}  // namespace

void AddReportCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "report", "Prints impressions and clicks by campaign and hour");
  auto& options = command.Own<ReportCommand>();
  ReportRequest& request = options.request;
  options.data.AddTo(command);
  command.Option("--campaign", request.campaign, "Only this one")
      .ValueName("ID");
  command.Flag("--sum", request.sum, "Add all campaigns up");
  command.Option("--top", request.top, "Only the totals of the N largest")
      .ValueName("N");
  command
      .Option("--rank", request.rank,
              "What --top goes by (default: impressions)")
      .ValueName("impressions|clicks");
  command
      .Option("--from", request.from, "Such as 2019-11-24 or 2019-11-24T10:00Z")
      .ValueName("TIME");
  command.Option("--to", request.to, "The end, which is not included")
      .ValueName("TIME");
  command.Option("--by", request.by, "What a row covers (default: hour)")
      .ValueName("hour|day|total");
  command
      .Option("--time-zone", request.time_zone,
              "Of days and times: Europe/Berlin or +05:30 (default: UTC)")
      .ValueName("ZONE");
  command.Option("--format", options.format, "How to print it (default: table)")
      .ValueName("table|csv|json");
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::ads
