#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/report/report.h"

namespace stoa::ads {

enum class ReportFormat : uint8_t { kTable, kCsv, kJson };

// Read the words by which people choose, on the command line and in a URL.
absl::Status ParseValue(absl::string_view text, ReportFormat& format);
absl::Status ParseValue(absl::string_view text, Step& step);
absl::Status ParseValue(absl::string_view text, Rank& rank);

// Each call of the result returns the next piece, and an empty one at the end.
// CSV has no room for the report's completeness, so the caller must pass it on.
absl::AnyInvocable<absl::StatusOr<std::string>()> FormatReport(
    Report report, ReportFormat format);

nlohmann::ordered_json ToJson(const Completeness& completeness,
                              const Calendar& calendar);
// Bytes that are not UTF-8 become U+FFFD, and all but ASCII is escaped.
std::string JsonText(const nlohmann::ordered_json& json);

// Quoted if need be. Text that a spreadsheet would run as a formula gets a
// leading ', and so does text that would otherwise look like the result.
std::string SpreadsheetCell(absl::string_view text);

}  // namespace stoa::ads
