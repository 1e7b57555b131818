#pragma once

#include "absl/status/statusor.h"
#include "adaggregator/aggregator.h"
#include "adaggregator/files/event_file.h"
#include "adaggregator/store/tables.h"

namespace stoa::ads {

// Counts the events of a file that no earlier import has counted. After any
// failure, calling it again finishes the job. A request to stop is CANCELLED.
// IdentifyFile explains `as_new`.
absl::StatusOr<Summary> ImportFile(const Tables& tables, EventFile& file,
                                   bool as_new);

}  // namespace stoa::ads
