#include "adaggregator/files/event_file.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

using apps::sink::TextFile;

constexpr int kLinesSniffed = 10;

// More than the first line, which may be the damaged one.
bool HasJsonLines(absl::string_view text, char line_end) {
  int lines = 0;
  for (absl::string_view line :
       absl::StrSplit(text, line_end, absl::SkipWhitespace())) {
    line = absl::StripLeadingAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, "{") &&
        absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "\"")) {
      return true;
    }
    if (++lines == kLinesSniffed) break;
  }
  return false;
}

// An array of events, or objects that are spread over several lines.
bool IsOtherJson(absl::string_view text, char line_end) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (absl::ConsumePrefix(&text, "[")) {
    return absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{");
  }
  return absl::StripAsciiWhitespace(text.substr(0, text.find(line_end))) == "{";
}

}  // namespace

absl::StatusOr<std::unique_ptr<EventFile>> EventFile::Open(
    const std::string& path, const Mapping& mapping) {
  STOA_ASSIGN_OR_RETURN(TextFile opened, TextFile::Open(path));
  STOA_ASSIGN_OR_RETURN(absl::string_view text, opened.Peek());
  text = text.substr(0, apps::sink::kMaxRecordBytes);
  const char line_end = opened.line_end();
  if (IsOtherJson(text, line_end)) {
    return absl::InvalidArgumentError(
        "it is JSON, but not one event a line; convert it with: jq -c "
        "'if type == \"array\" then .[] else . end'");
  }
  std::optional<CsvLayout> layout;
  if (!HasJsonLines(text, line_end)) {
    STOA_ASSIGN_OR_RETURN(layout, CsvLayout::Find(text, line_end, mapping));
  }
  auto file = absl::WrapUnique(new EventFile(std::move(opened), mapping));
  if (layout) {
    file->layout_ = *layout;
    file->row_.emplace(layout->separator, line_end);
    STOA_RETURN_IF_ERROR(file->StartAt(layout->data_start));
  } else {
    file->json_.emplace(mapping.field_names());
  }
  return file;
}

size_t EventFile::Measure(absl::string_view text) {
  const size_t first_line = RecordFile::Measure(text);
  if (!row_) return first_line;
  const size_t size = row_->Read(text);
  if (size == first_line) return size;
  const bool stray = SwallowsARow(text.substr(0, size));
  return row_->Read(text.substr(0, stray ? first_line : size));
}

// Two stray quotes look like one cell of several lines. Overwrites row_.
bool EventFile::SwallowsARow(absl::string_view joined) {
  std::vector<absl::string_view> lines =
      absl::StrSplit(joined, text_file().line_end());
  // Where a row's first cell has a line break, its last line looks whole too.
  const size_t separators =
      std::ranges::count(lines.front(), layout_.separator);
  if (separators + 1 < layout_.cells) lines.pop_back();
  return std::any_of(
      lines.begin() + 1, lines.end(), [this](absl::string_view line) {
        CsvRow& row = *row_;
        row.Read(line);
        const absl::string_view time =
            row[layout_.columns[kTimeField].value_or(0)];
        return row.valid() && row.size() >= layout_.cells &&
               row.width() <= layout_.cells &&
               mapping_.times().Parse(time, absl::InfiniteFuture()).ok();
      });
}

absl::Status EventFile::Check() const {
  if (!row_ || !row_->valid() || !layout_.IsMovedBy(*row_))
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "line %d is a header with other columns than the first, %s after %s; "
      "import the files one by one, not joined",
      record().line, Quoted(record().text), Quoted(layout_.header)));
}

// Files that were joined end to end repeat their header.
bool EventFile::IsFiller(absl::string_view text) const {
  return text.empty() || (row_ && row_->valid() &&
                          (row_->width() == 0 || text == layout_.header));
}

// The same whatever separators and quotes a CSV file has.
absl::string_view EventFile::Identity(absl::string_view text) {
  if (!row_ || !row_->valid()) return text;
  joined_cells_.clear();
  for (size_t column = 0, width = row_->width(); column < width; ++column) {
    const absl::string_view cell = (*row_)[column];
    joined_cells_.append(cell.data(), cell.size()).push_back('\0');
  }
  return joined_cells_;
}

absl::StatusOr<Event> EventFile::Decode(absl::Time written_by) {
  if (record().too_long) return apps::sink::RecordIsTooLong();
  STOA_ASSIGN_OR_RETURN(const FieldValues values,
                        json_ ? json_->Decode(record().text) : CsvFields());
  return mapping_.Interpret(values, written_by);
}

absl::StatusOr<FieldValues> EventFile::CsvFields() const {
  const CsvRow& row = *row_;
  if (!row.valid()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s has a stray quote or carriage return", Quoted(record().text)));
  }
  // A separator inside a cell has moved the cells after it.
  if (!layout_.header.empty() && row.width() > layout_.cells) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s has %d cells, and the header %d",
                        Quoted(record().text), row.width(), layout_.cells));
  }
  if (!record().terminated && row.size() < layout_.cells) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s has %d of %d cells and no line end, so it may be half written",
        Quoted(record().text), row.size(), layout_.cells));
  }
  FieldValues values;
  for (int field = 0; field < kFieldCount; ++field) {
    if (const auto column = layout_.columns[field])
      values[field] = row[*column];
  }
  return values;
}

}  // namespace stoa::ads
