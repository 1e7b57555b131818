#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/commands.h"
#include "adaggregator/counting.h"
#include "adaggregator/files/event_file.h"
#include "apps/output.h"
#include "apps/shutdown.h"
#include "apps/sink/import.h"
#include "stoa/log.h"

namespace stoa::ads {
namespace {

struct ImportCommand {
  CountingOptions counting;
  std::vector<std::string> files;
  bool as_new = false;
};

absl::Status ShowFirstEvents(EventFile& file) {
  for (int shown = 0; shown < kDryRunEvents; ++shown) {
    STOA_ASSIGN_OR_RETURN(const auto record, file.Next());
    if (!record) {
      return shown > 0 ? absl::OkStatus()
                       : absl::InvalidArgumentError("it has no events");
    }
    STOA_RETURN_IF_ERROR(PrintReading(
        absl::StrCat(file.text_file().name(), " line ", record->line),
        file.Decode()));
  }
  return absl::OkStatus();
}

// Lines that are given to different campaigns, or to clicks and to impressions,
// are different events.
std::string ScopeOf(const MappingOptions& mapping) {
  return absl::StrCat(mapping.campaign.value_or(""),
                      mapping.type == "click" ? "\n1" : "\n0");
}

absl::Status Count(const Tables& tables, EventFile& file,
                   const Mapping& mapping, const ImportCommand& command) {
  const absl::StatusOr<apps::sink::Summary> summary =
      apps::sink::Import(tables, file,
                         CountEvents(tables,
                                     [&file](const apps::sink::Record& last) {
                                       return file.Decode(last.written_by);
                                     }),
                         {.decoder_options = mapping.ToString(),
                          .scope = ScopeOf(mapping.options()),
                          .as_new = command.as_new,
                          .preaggregate = !command.counting.no_preaggregate});
  if (!summary.ok()) return WithTypeHint(summary.status());
  STOA_RETURN_IF_ERROR(apps::Print(
      absl::StrCat(file.text_file().name(), ": ", Describe(*summary), "\n")));
  return apps::FlushOutput();
}

// One bad file does not keep the others from being counted.
absl::Status Run(const ImportCommand& command) {
  const CountingOptions& counting = command.counting;
  STOA_ASSIGN_OR_RETURN(const Mapping mapping,
                        Mapping::Create(counting.mapping));
  apps::CatchStopSignals();
  std::optional<Tables> tables;
  int failures = 0;
  for (const std::string& path : command.files) {
    const auto file = EventFile::Open(path, mapping);
    if (file.ok() && !tables && !counting.dry_run) {
      STOA_ASSIGN_OR_RETURN(
          tables,
          Tables::Open(counting.data, apps::Access::kWrite, counting.align_to));
    }
    absl::Status done = file.status();
    if (done.ok()) {
      done = tables ? Count(*tables, **file, mapping, command)
                    : ShowFirstEvents(**file);
    }
    if (done.ok()) continue;
    done = WithContext(done, apps::sink::FileName(path));
    if (command.files.size() == 1 || apps::StopRequested()) return done;
    LogText(LogLevel::kError, done.message());
    ++failures;
  }
  if (failures == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%d of %d files could not be imported", failures, command.files.size()));
}

}  // namespace

void AddImportCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "import", "Counts the events in CSV, TSV and JSON Lines files");
  auto& options = command.Own<ImportCommand>();
  options.counting.AddTo(command);
  command
      .Flag("--as-new", options.as_new,
            "Count all of a file that resembles one imported before")
      .CommandLineOnly();
  command
      .Option("FILE", options.files,
              "What to read, gzipped or not; - is standard input")
      .Required();
  command.OnRun([&options] { return Run(options); });
}

}  // namespace stoa::ads
