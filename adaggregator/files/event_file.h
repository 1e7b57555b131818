#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/json_decoder.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/files/csv_layout.h"
#include "adaggregator/files/csv_row.h"
#include "adaggregator/files/text_file.h"

namespace stoa::ads {

// The text of one event. Blank rows and headers are not records.
struct Record {
  absl::string_view text;  // Without white space at either end.
  // What recognizes it, the same whatever separators and quotes a CSV file has.
  absl::string_view identity;
  int64_t line = 0;
  // False if the file ends before the line does: it may be half written.
  bool terminated = true;
};

// The records of a CSV or JSON Lines file; its content says which.
class EventFile {
 public:
  // `mapping` must outlive the result.
  static absl::StatusOr<std::unique_ptr<EventFile>> Open(
      const std::string& path, const Mapping& mapping);

  const std::string& path() const { return path_; }
  const Mapping& mapping() const { return mapping_; }

  // Returns nullopt at the end. A record lasts until the next call.
  absl::StatusOr<std::optional<Record>> Next();
  // The event in the last record, or why there is none.
  absl::StatusOr<Event> Decode();
  // Goes back to the first record.
  absl::Status Rewind();

 private:
  EventFile(std::string path, TextFile file, const Mapping& mapping)
      : path_(std::move(path)), file_(std::move(file)), mapping_(mapping) {}

  bool IsFiller() const;
  absl::string_view Identity();
  absl::Status SkipLongLine();
  absl::StatusOr<FieldValues> CsvFields() const;

  const std::string path_;
  TextFile file_;
  const Mapping& mapping_;
  std::optional<JsonDecoder> json_;  // Either this is set,
  std::optional<CsvRow> row_;        // or this and layout_.
  CsvLayout layout_;
  Record record_;
  std::string joined_cells_;
  bool too_long_ = false;  // Then record_ is only the start of its line.
};

}  // namespace stoa::ads
