#include "adaggregator/commands.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "adaggregator/files/event_file.h"
#include "adaggregator/files/importer.h"
#include "adaggregator/kafka/consumer.h"
#include "adaggregator/text.h"
#include "apps/database.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "stoa/log.h"

namespace stoa::ads {
namespace {

struct ConsumeCommand {
  DataSetOptions data;
  MappingOptions mapping;
  ConsumeOptions consume;
  std::vector<std::string> kafka_options;
};

absl::Status Run(ConsumeCommand command) {
  STOA_ASSIGN_OR_RETURN(const Mapping mapping,
                        Mapping::Create(command.mapping));
  for (const std::string& option : command.kafka_options) {
    if (!absl::StrContains(option, '=')) {
      return absl::InvalidArgumentError("--kafka-option takes NAME=VALUE");
    }
    const std::pair<std::string, std::string> setting =
        absl::StrSplit(option, absl::MaxSplits('=', 1));
    command.consume.settings[setting.first] = setting.second;
  }
  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const Tables tables,
                        Tables::Open(command.data, apps::Access::kLongRunning));
  STOA_ASSIGN_OR_RETURN(const Summary summary,
                        Consume(tables, mapping, command.consume));
  return apps::Print(summary.ToString() + "\n");
}

struct ImportCommand {
  DataSetOptions data;
  MappingOptions mapping;
  std::vector<std::string> files;
  bool as_new = false;
};

// One bad file does not keep the others from being counted.
absl::Status Run(const ImportCommand& command) {
  STOA_ASSIGN_OR_RETURN(const Mapping mapping,
                        Mapping::Create(command.mapping));
  apps::CatchStopSignals();
  std::optional<Tables> tables;
  int failures = 0;
  for (const std::string& path : command.files) {
    const std::string name = Displayable(path);
    const auto file = EventFile::Open(path, mapping);
    if (file.ok() && !tables) {
      STOA_ASSIGN_OR_RETURN(tables,
                            Tables::Open(command.data, apps::Access::kWrite));
    }
    const absl::StatusOr<Summary> summary =
        file.ok() ? ImportFile(*tables, **file, command.as_new) : file.status();
    if (summary.ok()) {
      STOA_RETURN_IF_ERROR(
          apps::Print(absl::StrCat(name, ": ", summary->ToString(), "\n")));
      STOA_RETURN_IF_ERROR(apps::FlushOutput());
    } else if (command.files.size() == 1 || apps::StopRequested()) {
      return WithContext(summary.status(), name);
    } else {
      Log(LogLevel::kError, "%s: %s", name, summary.status().message());
      ++failures;
    }
  }
  if (failures == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%d of %d files could not be imported", failures, command.files.size()));
}

absl::Status PrintRejects(const DataSetOptions& db) {
  STOA_ASSIGN_OR_RETURN(const Tables tables,
                        Tables::Open(db, apps::Access::kRead));
  return ForEachReject(tables, [](const Reject& reject) {
    return apps::Print(absl::StrCat(reject.where, ": ", reject.reason, "\n  ",
                                    Displayable(reject.record), "\n"));
  });
}

}  // namespace

void AddConsumeCommand(apps::Command& program) {
  apps::Command command =
      program.AddCommand("consume", "Counts JSON events from Kafka");
  auto& options = command.Own<ConsumeCommand>();
  ConsumeOptions& consume = options.consume;
  options.data.AddTo(command);
  command.Option("--brokers", consume.brokers, "Kafka's HOST:PORT,...")
      .ValueName("LIST")
      .Required();
  command.Option("--topic", consume.topics, "What to read; may be repeated")
      .ValueName("T")
      .Required();
  command
      .Option("--group", consume.group,
              "The consumer group (default: one for this database)")
      .ValueName("G");
  command.Flag("--until-caught-up", consume.until_caught_up,
               "End once what the topic holds now is counted");
  AddMappingOptions(command, options.mapping);
  command
      .Option("--kafka-option", options.kafka_options,
              "A setting of librdkafka; may be repeated")
      .ValueName("NAME=VALUE");
  command.Flag("--skip-lost", consume.skip_lost,
               "Go on after offsets that Kafka has removed uncounted");
  command.Flag("--as-new", consume.as_new,
               "Count a topic that was created again from its start");
  command.OnRun([&options] { return Run(options); });
}

void AddImportCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "import", "Counts the events in CSV and JSON Lines files");
  auto& options = command.Own<ImportCommand>();
  options.data.AddTo(command);
  AddMappingOptions(command, options.mapping);
  command.Flag("--as-new", options.as_new,
               "Count all of a file that resembles one imported before");
  command.Option("FILE", options.files, "What to read").Required();
  command.OnRun([&options] { return Run(options); });
}

void AddRejectsCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "rejects", "Lists the malformed events, with place and reason");
  auto& db = command.Own<DataSetOptions>();
  db.AddTo(command);
  command.OnRun([&db] { return PrintRejects(db); });
}

}  // namespace stoa::ads
