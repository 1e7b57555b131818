#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "adaggregator/report/report.h"

namespace stoa::ads {

enum class ReportFormat : uint8_t { kTable, kCsv, kJson };

// Takes text piece by piece. An error ends the writing.
using TextSink = absl::FunctionRef<absl::Status(absl::string_view)>;

absl::Status WriteReport(const Report& report, ReportFormat format,
                         TextSink sink);

}  // namespace stoa::ads
