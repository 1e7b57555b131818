#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "stoa/cell.h"

namespace stoa::shell {

// Prints results as HBase's shell does.
class Layout {
 public:
  // On a terminal the right column lines up; elsewhere `left_width` is 0.
  explicit Layout(size_t left_width) : left_width_(left_width) {}

  absl::Status Header(absl::string_view left, absl::string_view right) const;
  absl::Status Line(absl::string_view left, absl::string_view right) const;
  static absl::Status Footer(int64_t rows);

 private:
  absl::Status Columns(std::string left, absl::string_view right) const;

  size_t left_width_;
};

// "family:qualifier"
std::string ColumnText(Cell cell);
// "timestamp=2019-11-24T00:00:00.123, value=...", in the local time zone.
std::string VersionText(Cell cell);

}  // namespace stoa::shell
