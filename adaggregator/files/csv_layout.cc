#include "adaggregator/files/csv_layout.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr char kSeparators[] = {',', ';', '\t', '|'};
constexpr int kRowsSearched = 100;
constexpr absl::string_view kFieldOptions[kFieldCount] = {
    "--campaign-field or --campaign", "--time-field",
    "--type-field, --type or --click-flag-field"};

std::optional<size_t> ColumnNumber(const std::string& name) {
  size_t number = 0;
  if (!absl::SimpleAtoi(name, &number) || number == 0) return std::nullopt;
  return number - 1;
}

bool AllAreNumbers(const FieldNames& names) {
  return std::ranges::all_of(names, [](const std::string& name) {
    return name.empty() || ColumnNumber(name);
  });
}

absl::StatusOr<size_t> FindColumn(const CsvRow& header,
                                  const std::string& name) {
  if (const std::optional<size_t> column = ColumnNumber(name)) {
    if (*column < header.size()) return *column;
    return absl::NotFoundError(absl::StrCat("there is no column ", name));
  }
  std::vector<size_t> exact;
  std::vector<size_t> similar;
  for (size_t column = 0; column < header.size(); ++column) {
    if (header[column] == name) exact.push_back(column);
    if (SameName(header[column], name)) similar.push_back(column);
  }
  const std::vector<size_t>& found = exact.empty() ? similar : exact;
  if (found.size() == 1) return found.front();
  return absl::NotFoundError(
      found.empty()
          ? absl::StrCat("no column is named ", Quoted(name))
          : absl::StrFormat("columns %d and %d are both named %s", found[0] + 1,
                            found[1] + 1, Quoted(name)));
}

// A row, read with one of the separators, taken for the header.
struct Candidate {
  CsvLayout layout;
  absl::Status problem;
  int fields_found = 0;
  size_t filled_cells = 0;
  bool holds_a_time = false;

  auto rank() const { return std::pair(fields_found, filled_cells); }
};

Candidate Consider(const CsvRow& row, absl::string_view text,
                   const Mapping& mapping) {
  Candidate candidate = {
      .layout = {.header = std::string(absl::StripAsciiWhitespace(text)),
                 .cells = row.size()}};
  for (size_t column = 0; column < row.size(); ++column) {
    if (!row[column].empty()) ++candidate.filled_cells;
  }
  for (int field = 0; field < kFieldCount; ++field) {
    const std::string& name = mapping.field_names()[field];
    if (name.empty()) continue;
    const absl::StatusOr<size_t> column = FindColumn(row, name);
    if (column.ok()) {
      candidate.layout.columns[field] = *column;
      candidate.layout.headings[field] = std::string(row[*column]);
      ++candidate.fields_found;
    } else {
      candidate.problem.Update(absl::InvalidArgumentError(absl::StrCat(
          column.status().message(), " in the header ",
          Quoted(candidate.layout.header), "; give ", kFieldOptions[field])));
    }
  }
  const std::optional<size_t> time = candidate.layout.columns[kTimeField];
  candidate.holds_a_time =
      time && mapping.times().Parse(row[*time], absl::InfiniteFuture()).ok();
  return candidate;
}

// The first rows that are not blank.
std::vector<Candidate> Candidates(absl::string_view text, char separator,
                                  char line_end, const Mapping& mapping) {
  std::vector<Candidate> candidates;
  CsvRow row(separator, line_end);
  for (size_t start = 0;
       start < text.size() && candidates.size() < kRowsSearched;) {
    const size_t size = row.Read(text.substr(start));
    if (row.valid() && row.width() > 0) {
      candidates.push_back(Consider(row, text.substr(start, size), mapping));
      candidates.back().layout.separator = separator;
      candidates.back().layout.data_start = start + size + 1;
    }
    start += size + 1;
  }
  return candidates;
}

// With column numbers any row would do, so the header is the first of the
// fullest rows above the first time.
std::optional<Candidate> ChooseByNumbers(std::vector<Candidate> rows,
                                         bool no_header) {
  if (rows.empty()) return std::nullopt;
  const auto event = std::ranges::find_if(rows, &Candidate::holds_a_time);
  const bool found = event != rows.end();
  Candidate chosen = rows.front();
  if (found && no_header) {
    chosen = *event;
  } else if (event == rows.begin()) {
    chosen.problem = absl::InvalidArgumentError(
        "the first row is an event, not a header; give --no-header");
  } else if (found) {
    chosen =
        *std::ranges::max_element(rows.begin(), event, {}, &Candidate::rank);
  }
  if (found) ++chosen.fields_found;  // This is likely the right separator.
  return chosen;
}

std::optional<Candidate> ChooseByNames(std::vector<Candidate> rows) {
  if (rows.empty()) return std::nullopt;
  const auto header = std::ranges::find_if(
      rows, [](const Candidate& row) { return row.problem.ok(); });
  if (header != rows.end()) return *header;
  return *std::ranges::max_element(rows, {}, [](const Candidate& row) {
    return std::pair(row.fields_found, row.filled_cells > 1);
  });
}

}  // namespace

absl::StatusOr<CsvLayout> CsvLayout::Find(absl::string_view text, char line_end,
                                          const Mapping& mapping) {
  const bool no_header = mapping.options().no_header;
  const bool by_numbers = AllAreNumbers(mapping.field_names());
  if (no_header && !by_numbers) {
    return absl::InvalidArgumentError(
        "with --no-header, give each field as a column number, as in "
        "--campaign-field 1 --type-field 2 --time-field 3");
  }
  std::optional<Candidate> best;
  for (const char separator : kSeparators) {
    std::vector<Candidate> rows =
        Candidates(text, separator, line_end, mapping);
    const std::optional<Candidate> chosen =
        by_numbers ? ChooseByNumbers(std::move(rows), no_header)
                   : ChooseByNames(std::move(rows));
    if (chosen && (!best || chosen->rank() > best->rank())) best = chosen;
  }
  if (!best) return CsvLayout();
  STOA_RETURN_IF_ERROR(best->problem);
  if (!no_header) return best->layout;
  return CsvLayout{.separator = best->layout.separator,
                   .cells = best->layout.cells,
                   .columns = best->layout.columns};
}

bool CsvLayout::IsMovedBy(const CsvRow& row) const {
  // Nearly every event ends here, before any names are compared.
  const absl::string_view time = row[columns[kTimeField].value_or(0)];
  if (!time.empty() && absl::ascii_isdigit(time.front())) return false;
  bool moved = false;
  for (int field = 0; field < kFieldCount; ++field) {
    const std::string& heading = headings[field];
    if (heading.empty() || SameName(row[columns[field].value_or(0)], heading))
      continue;
    size_t column = 0;
    while (column < row.size() && !SameName(row[column], heading)) ++column;
    if (column == row.size()) return false;
    moved = true;
  }
  return moved;
}

}  // namespace stoa::ads
