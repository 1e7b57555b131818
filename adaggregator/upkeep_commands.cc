#include <string>

#include "absl/strings/str_cat.h"
#include "adaggregator/commands.h"
#include "adaggregator/store/tables.h"
#include "adaggregator/text.h"
#include "apps/output.h"
#include "apps/prompt.h"
#include "apps/sink/consume.h"
#include "apps/sink/progress.h"

namespace stoa::ads {
namespace {

constexpr int kRejectsPerPage = 1000;

absl::Status PrintRejects(const DataSetOptions& data) {
  STOA_ASSIGN_OR_RETURN(const Tables tables,
                        Tables::Open(data, apps::Access::kRead));
  apps::sink::RejectPage page;
  do {
    STOA_ASSIGN_OR_RETURN(
        page, apps::sink::ReadRejects(tables, page.next_page, kRejectsPerPage));
    for (const auto& [where, reason, record] : page.rejects) {
      STOA_RETURN_IF_ERROR(apps::Print(absl::StrCat(
          where, ": ", reason, "\n  ", Displayable(record), "\n")));
    }
  } while (!page.next_page.empty());
  return absl::OkStatus();
}

struct ResumeCommand {
  DataSetOptions data;
  std::string topic;
};

absl::Status Run(const ResumeCommand& command) {
  STOA_ASSIGN_OR_RETURN(const Tables tables,
                        Tables::Open(command.data, apps::Access::kRead));
  STOA_ASSIGN_OR_RETURN(const auto partitions,
                        apps::sink::GoOn(tables, command.topic));
  for (const apps::sink::SourceProgress& partition : partitions) {
    STOA_RETURN_IF_ERROR(
        apps::Print(partition.name + " goes on once a consumer has it\n"));
  }
  return absl::OkStatus();
}

struct ResetCommand {
  DataSetOptions data;
  bool yes = false;
};

absl::Status Run(const ResetCommand& command) {
  const DataSetOptions& data = command.data;
  const std::string name = absl::StrCat("data set ", Quoted(data.table), " in ",
                                        Displayable(data.db.address));
  if (!command.yes) {
    STOA_RETURN_IF_ERROR(
        apps::Confirm(absl::StrCat("Delete all counts of ", name, "?")));
  }
  STOA_RETURN_IF_ERROR(Tables::Reset(data));
  return apps::Print(absl::StrCat("deleted ", name, "\n"));
}

}  // namespace

void AddUpkeepCommands(apps::Command& program) {
  apps::Command rejects = program.AddCommand(
      "rejects", "Lists the malformed events, with place and reason");
  auto& data = rejects.Own<DataSetOptions>();
  data.AddTo(rejects);
  rejects.OnRun([&data] { return PrintRejects(data); });

  apps::Command resume = program.AddCommand(
      "resume", "Lets the stopped partitions of a topic go on");
  auto& resuming = resume.Own<ResumeCommand>();
  resuming.data.AddTo(resume);
  resume.Option("--topic", resuming.topic, "Whose partitions")
      .ValueName("T")
      .Required()
      .CommandLineOnly();
  resume.OnRun([&resuming] { return Run(resuming); });

  apps::Command reset = program.AddCommand(
      "reset", "Deletes a data set, so that its events can be counted anew");
  auto& resetting = reset.Own<ResetCommand>();
  resetting.data.AddTo(reset);
  reset.Flag("--yes", resetting.yes, "Do not ask").CommandLineOnly();
  reset.OnRun([&resetting] { return Run(resetting); });
}

}  // namespace stoa::ads
