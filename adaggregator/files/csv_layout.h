#pragma once

#include <array>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/files/csv_row.h"

namespace stoa::ads {

// Where in a CSV file the events and their fields are.
struct CsvLayout {
  // Finds the separator and the header, which may lie below a title, from the
  // start of the file.
  static absl::StatusOr<CsvLayout> Find(absl::string_view text, char line_end,
                                        const Mapping& mapping);

  // Whether `row` is a header that has the fields in other columns.
  bool IsMovedBy(const CsvRow& row) const;

  char separator = ',';
  size_t data_start = 0;  // In bytes.
  std::string header;     // Its text, if there is one.
  size_t cells = 0;       // Of the header, or else of the first event.
  std::array<std::optional<size_t>, kFieldCount> columns;  // From 0.
  FieldNames headings;  // What the header calls those columns.
};

}  // namespace stoa::ads
