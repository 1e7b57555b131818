#include "adaggregator/counting.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "adaggregator/text.h"
#include "apps/output.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

std::string Describe(const absl::StatusOr<Event>& event) {
  if (!event.ok()) return absl::StrCat("rejected: ", event.status().message());
  if (!event->counts()) return "ignored: type " + Quoted(event->ignored_type);
  return absl::StrCat(event->impression ? "impression" : "",
                      event->impression && event->click ? " and " : "",
                      event->click ? "click" : "", " of ",
                      Quoted(event->campaign), " at ", FormatTime(event->time));
}

}  // namespace

void CountingOptions::AddTo(apps::Command& command) {
  data.AddTo(command);
  AddMappingOptions(command, mapping);
  command
      .Option("--align-to", align_to,
              "A new data set's hours are this zone's, such as UTC+5:30")
      .ValueName("ZONE");
  command.Flag("--dry-run", dry_run,
               "Show how the first events are read, and count nothing");
  command.Flag("--no-preaggregate", no_preaggregate,
               "Send one increment for each event, to show what that costs");
}

apps::sink::Decoder CountEvents(const Tables& tables, EventReader read) {
  return [&tables, read = std::move(read), row = std::string()](
             const apps::sink::Record& record,
             apps::sink::Effects& effects) mutable -> absl::Status {
    const absl::StatusOr<Event> event = read(record);
    if (!event.ok()) return event.status();
    if (!event->counts()) {
      effects.Label(event->ignored_type);
      return absl::OkStatus();
    }
    const int64_t hour = tables.HourOf(event->time);
    if (hour < 0)
      return absl::InvalidArgumentError("its hour starts before 1970");
    HourKey{event->campaign, hour}.EncodeTo(row);
    const auto count = [&](absl::string_view column) {
      effects.Increment(row, kCountFamily, column);
      effects.Label(column);
    };
    if (event->impression) count(kImpressionColumn);
    if (event->click) count(kClickColumn);
    effects.HappenedAt(absl::FromUnixSeconds(event->time));
    return absl::OkStatus();
  };
}

absl::Status PrintReading(absl::string_view where,
                          const absl::StatusOr<Event>& event) {
  return apps::Print(absl::StrCat(where, ": ", Describe(event), "\n"));
}

std::string Describe(const apps::sink::Summary& summary) {
  return summary.ToString({kImpressionColumn, kClickColumn});
}

absl::Status WithTypeHint(absl::Status failure) {
  if (!apps::sink::IgnoredSomeAndCountedNone(failure)) return failure;
  return absl::InvalidArgumentError(absl::StrCat(
      failure.message(),
      "; --impression-value and --click-value say which types count"));
}

}  // namespace stoa::ads
