#pragma once

#include <array>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/mapping.h"

namespace stoa::ads {

// Where in a CSV file the events and their fields are.
struct CsvLayout {
  // Finds the separator and the header, which may lie below a title, from the
  // start of the file.
  static absl::StatusOr<CsvLayout> Find(absl::string_view text, char line_end,
                                        const Mapping& mapping);

  char separator = ',';
  size_t data_start = 0;  // In bytes.
  std::string header;     // Its text, if there is one.
  size_t header_cells = 0;
  std::array<std::optional<size_t>, kFieldCount> columns;  // From 0.
};

}  // namespace stoa::ads
