#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

struct csv_parser;

namespace stoa::ads {

// Splits one CSV row after another into cells.
class CsvRow {
 public:
  CsvRow(char separator, char line_end);
  ~CsvRow();

  // Reads the row at the start of `text`, and returns its size without the
  // line end. A row whose quotes do not pair up is not valid() and ends with
  // its first line, so that a stray quote cannot swallow the rows after it.
  size_t Read(absl::string_view text);

  bool valid() const { return rows_ended_ == 1; }
  // The number of cells up to the last one that is not empty.
  size_t width() const;
  // All cells, empty ones too.
  size_t size() const { return ends_.size(); }
  // Empty past the last cell. Valid until the next Read.
  absl::string_view operator[](size_t column) const;

 private:
  void Restart(unsigned char options);
  // Returns false if the line breaks the rules of quoting.
  bool Feed(absl::string_view line);

  const char separator_;
  const char line_end_;
  const std::unique_ptr<csv_parser> parser_;
  std::string cells_;
  std::vector<size_t> ends_;  // Of each cell in cells_.
  int rows_ended_ = 1;
};

}  // namespace stoa::ads
