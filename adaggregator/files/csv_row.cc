#include "adaggregator/files/csv_row.h"

#include <csv.h>

#include "absl/strings/strip.h"

namespace stoa::ads {
namespace {

// Lets a quote stand inside an unquoted cell, as in 5" disk.
constexpr unsigned char kLenient = 0;

}  // namespace

CsvRow::CsvRow(char separator, char line_end)
    : separator_(separator),
      line_end_(line_end),
      parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), kLenient);
  csv_set_delim(parser_.get(), separator_);
}

CsvRow::~CsvRow() { csv_free(parser_.get()); }

size_t CsvRow::Read(absl::string_view text) {
  const auto line_at = [&](size_t start) {
    return text.substr(start, text.find(line_end_, start) - start);
  };
  const absl::string_view first_line = line_at(0);
  Restart(kLenient);
  Feed(first_line);
  if (rows_ended_ > 0) return first_line.size();

  Restart(CSV_STRICT);
  for (size_t start = 0; start < text.size();) {
    const absl::string_view line = line_at(start);
    if (!Feed(line)) break;
    if (valid()) return start + line.size();
    start += line.size() + 1;
  }
  rows_ended_ = 0;
  return first_line.size();
}

void CsvRow::Restart(unsigned char options) {
  if (!valid()) {  // The parser may be in mid-row.
    csv_free(parser_.get());
    csv_init(parser_.get(), options);
    csv_set_delim(parser_.get(), separator_);
  }
  csv_set_opts(parser_.get(), options | CSV_REPALL_NL);
  cells_.clear();
  ends_.clear();
  rows_ended_ = 0;
}

bool CsvRow::Feed(absl::string_view line) {
  const auto on_cell = [](void* bytes, size_t size, void* self) {
    auto& row = *static_cast<CsvRow*>(self);
    row.cells_.append(static_cast<const char*>(bytes), size);
    row.ends_.push_back(row.cells_.size());
  };
  const auto on_row = [](int /*line_end*/, void* self) {
    ++static_cast<CsvRow*>(self)->rows_ended_;
  };
  const auto parse = [&](absl::string_view text) {
    return csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row,
                     this) == text.size();
  };
  while (absl::ConsumeSuffix(&line, "\r")) continue;
  return parse(line) && parse("\n");
}

size_t CsvRow::width() const {
  size_t width = size();
  while (width > 0 && (*this)[width - 1].empty()) --width;
  return width;
}

absl::string_view CsvRow::operator[](size_t column) const {
  if (column >= size()) return {};
  const size_t start = column == 0 ? 0 : ends_[column - 1];
  return {cells_.data() + start, ends_[column] - start};
}

}  // namespace stoa::ads
