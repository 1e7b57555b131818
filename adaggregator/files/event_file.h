#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/json_decoder.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/files/csv_layout.h"
#include "adaggregator/files/csv_row.h"
#include "apps/sink/record_file.h"

namespace stoa::ads {

// The records of a CSV or JSON Lines file; its content says which. Blank rows
// and headers are not records.
class EventFile final : public apps::sink::RecordFile {
 public:
  // `mapping` must outlive the result.
  static absl::StatusOr<std::unique_ptr<EventFile>> Open(
      const std::string& path, const Mapping& mapping);

  // The event in the last record, or why there is none. `written_by` is as for
  // TimeParser::Parse.
  absl::StatusOr<Event> Decode(absl::Time written_by = absl::Now());

 private:
  EventFile(apps::sink::TextFile file, const Mapping& mapping)
      : RecordFile(std::move(file)), mapping_(mapping) {}

  size_t Measure(absl::string_view text) override;
  bool IsFiller(absl::string_view text) const override;
  absl::Status Check() const override;
  absl::string_view Identity(absl::string_view text) override;
  bool SwallowsARow(absl::string_view joined);
  absl::StatusOr<FieldValues> CsvFields() const;

  const Mapping& mapping_;
  std::optional<JsonDecoder> json_;  // Either this is set,
  std::optional<CsvRow> row_;        // or this and layout_.
  CsvLayout layout_;
  std::string joined_cells_;
};

}  // namespace stoa::ads
