#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "adaggregator/commands.h"
#include "adaggregator/counting.h"
#include "adaggregator/events/topic_reader.h"
#include "adaggregator/serve/fronts.h"
#include "adaggregator/text.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "apps/sink/consume.h"

namespace stoa::ads {
namespace {

struct ConsumeCommand {
  CountingOptions counting;
  TopicOptions topics;
  apps::sink::KafkaSettingsOptions settings;
  apps::sink::ConsumeOptions consume;
  apps::ListenOptions listen;
};

// As a shell takes it for one word.
std::string ShellWord(absl::string_view text) {
  const bool plain = std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/:.,_-", c);
  });
  if (plain) return std::string(text);
  return absl::StrCat(
      "'", absl::StrReplaceAll(Displayable(text), {{"'", R"('\'')"}}), "'");
}

std::string ResumeCommand(const DataSetOptions& data) {
  std::string command =
      "adaggregator resume --db " + ShellWord(data.db.address);
  if (data.table != DataSetOptions().table) {
    absl::StrAppend(&command, " --table ", ShellWord(data.table));
  }
  return command;
}

absl::Status Run(const ConsumeCommand& command) {
  const CountingOptions& counting = command.counting;
  STOA_ASSIGN_OR_RETURN(TopicReader reader,
                        TopicReader::Create(command.topics, counting.mapping));
  apps::sink::ConsumeOptions options = command.consume;
  STOA_ASSIGN_OR_RETURN(options.settings, command.settings.Read());
  options.topics = reader.topics();
  options.decoder_options = reader.Options();
  options.go_on_command = ResumeCommand(counting.data);
  options.preaggregate = !counting.no_preaggregate;
  const auto read = [&reader](const apps::sink::Record& record) {
    return reader.Read(record);
  };
  if (counting.dry_run) {
    return apps::sink::Peek(
        options, kDryRunEvents,
        [&read](const std::string& where, const auto& record) {
          return PrintReading(where, read(record));
        });
  }

  apps::CatchStopSignals();
  constexpr apps::Access kAccess = apps::Access::kLongRunning;
  STOA_ASSIGN_OR_RETURN(
      const Database database,
      Tables::OpenDatabase(counting.data, kAccess, counting.align_to));
  // First, so that an address that is refused leaves no data set behind.
  STOA_ASSIGN_OR_RETURN(const auto fronts,
                        Fronts::Start(database, counting.data, command.listen));
  STOA_ASSIGN_OR_RETURN(
      const Tables tables,
      Tables::Open(database, counting.data, kAccess, counting.align_to));
  if (fronts != nullptr) STOA_RETURN_IF_ERROR(fronts->PrintReady());
  const absl::StatusOr<apps::sink::Summary> summary =
      apps::sink::Consume(tables, CountEvents(tables, read), options);
  if (!summary.ok()) return WithTypeHint(summary.status());
  return apps::Print(Describe(*summary) + "\n");
}

}  // namespace

void AddConsumeCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "consume", "Counts JSON or Protobuf events from Kafka");
  auto& options = command.Own<ConsumeCommand>();
  apps::sink::ConsumeOptions& consume = options.consume;
  command.Option("--brokers", consume.brokers, "Kafka's HOST:PORT,...")
      .ValueName("LIST")
      .Required();
  options.topics.AddTo(command);
  command
      .Option("--group", consume.group,
              "The consumer group (default: one for this data set)")
      .ValueName("G");
  command.Flag("--until-caught-up", consume.until_caught_up,
               "End once what the topics hold now is counted");
  command
      .Flag("--new-options", consume.new_options,
            "Go on with other event options than a topic was counted with")
      .CommandLineOnly();
  options.settings.AddTo(command);
  options.counting.AddTo(command);
  AddFrontOptions(command, options.listen);
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::ads
