#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/store/tables.h"
#include "apps/program.h"
#include "apps/sink/decoder.h"
#include "apps/sink/summary.h"

// What `consume` and `import` have in common.
namespace stoa::ads {

// Of each file or topic.
inline constexpr int kDryRunEvents = 10;

struct CountingOptions {
  void AddTo(apps::Command& command);

  DataSetOptions data;
  MappingOptions mapping;
  std::optional<std::string> align_to;
  bool dry_run = false;
  bool no_preaggregate = false;
};

using EventReader =
    std::function<absl::StatusOr<Event>(const apps::sink::Record&)>;

// Counts each event that `read` finds in its campaign's hour. `tables` must
// outlive the result.
apps::sink::Decoder CountEvents(const Tables& tables, EventReader read);

// Prints a line for a dry run.
absl::Status PrintReading(absl::string_view where,
                          const absl::StatusOr<Event>& event);

std::string Describe(const apps::sink::Summary& summary);
// Adds to the error of a source in which every event is ignored.
absl::Status WithTypeHint(absl::Status failure);

}  // namespace stoa::ads
