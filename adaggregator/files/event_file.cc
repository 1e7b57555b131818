#include "adaggregator/files/event_file.h"

#include <algorithm>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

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
  auto file = absl::WrapUnique(new EventFile(path, std::move(opened), mapping));
  STOA_ASSIGN_OR_RETURN(absl::string_view text, file->file_.Peek());
  text = text.substr(0, kMaxRecordBytes);
  const char line_end = file->file_.line_end();
  if (IsOtherJson(text, line_end)) {
    return absl::InvalidArgumentError(
        "it is JSON, but not one event a line; convert it with: jq -c "
        "'if type == \"array\" then .[] else . end'");
  }
  if (HasJsonLines(text, line_end)) {
    file->json_.emplace(mapping.field_names());
  } else {
    STOA_ASSIGN_OR_RETURN(file->layout_,
                          CsvLayout::Find(text, line_end, mapping));
    file->row_.emplace(file->layout_.separator, line_end);
    file->file_.Skip(file->layout_.data_start);
  }
  return file;
}

absl::Status EventFile::Rewind() {
  STOA_RETURN_IF_ERROR(file_.Rewind());
  file_.Skip(layout_.data_start);
  too_long_ = false;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Record>> EventFile::Next() {
  if (too_long_) STOA_RETURN_IF_ERROR(SkipLongLine());
  do {
    STOA_ASSIGN_OR_RETURN(absl::string_view text, file_.Peek());
    if (text.empty()) return std::nullopt;
    text = text.substr(0, kMaxRecordBytes + 1);
    const size_t size =
        row_ ? row_->Read(text)
             : std::min(text.find(file_.line_end()), text.size());
    too_long_ = size > kMaxRecordBytes;
    record_ = {.text = absl::StripAsciiWhitespace(text.substr(0, size)),
               .line = file_.line(),
               .terminated = size < text.size() || too_long_};
    if (too_long_) break;
    file_.Skip(size + 1);
  } while (IsFiller());
  record_.identity = Identity();
  return record_;
}

absl::string_view EventFile::Identity() {
  if (!row_ || !row_->valid() || too_long_) return record_.text;
  joined_cells_.clear();
  for (size_t column = 0, width = row_->width(); column < width; ++column) {
    const absl::string_view cell = (*row_)[column];
    joined_cells_.append(cell.data(), cell.size()).push_back('\0');
  }
  return joined_cells_;
}

// Files that were joined end to end repeat their header.
bool EventFile::IsFiller() const {
  return record_.text.empty() ||
         (row_ && row_->valid() &&
          (row_->width() == 0 || record_.text == layout_.header));
}

absl::Status EventFile::SkipLongLine() {
  while (too_long_) {
    STOA_ASSIGN_OR_RETURN(const absl::string_view text, file_.Peek());
    const size_t end = text.find(file_.line_end());
    file_.Skip(std::min(end, text.size()));
    too_long_ = end == text.npos && !text.empty();
  }
  return absl::OkStatus();
}

absl::StatusOr<Event> EventFile::Decode() {
  if (too_long_) {
    return absl::InvalidArgumentError(
        absl::StrFormat("it is longer than %d bytes", kMaxRecordBytes));
  }
  STOA_ASSIGN_OR_RETURN(const FieldValues values,
                        json_ ? json_->Decode(record_.text) : CsvFields());
  return mapping_.Interpret(values);
}

absl::StatusOr<FieldValues> EventFile::CsvFields() const {
  const CsvRow& row = *row_;
  if (!row.valid()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s has a stray quote or carriage return", Quoted(record_.text)));
  }
  // A separator inside a cell has moved the cells after it.
  if (layout_.header_cells > 0 && row.width() > layout_.header_cells) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s has %d cells, and the header %d", Quoted(record_.text), row.width(),
        layout_.header_cells));
  }
  if (!record_.terminated && row.size() < layout_.header_cells) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s has %d of %d cells and no line end, so it may be half written",
        Quoted(record_.text), row.size(), layout_.header_cells));
  }
  FieldValues values;
  for (int field = 0; field < kFieldCount; ++field) {
    if (const auto column = layout_.columns[field])
      values[field] = row[*column];
  }
  return values;
}

}  // namespace stoa::ads
