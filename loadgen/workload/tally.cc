#include "loadgen/workload/tally.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::loadgen {

void Tally::Record(const Operation& operation, const Outcome& outcome,
                   int64_t nanos) {
  if (!outcome.ok()) {
    ++errors;
    first_error.Update(outcome.status());
    return;
  }
  latency_ns.Add(nanos);
  rows += *outcome;
  missing_rows += std::max<int64_t>(operation.rows - *outcome, 0);
  extra_rows += std::max<int64_t>(*outcome - operation.rows, 0);
  if (operation.kind == Operation::Kind::kIncrement) ++increments;
}

Tally& Tally::operator+=(const Tally& other) {
  latency_ns += other.latency_ns;
  rows += other.rows;
  increments += other.increments;
  missing_rows += other.missing_rows;
  extra_rows += other.extra_rows;
  errors += other.errors;
  first_error.Update(other.first_error);
  return *this;
}

double Tally::Rate(const Workload& workload) const {
  return static_cast<double>(workload.mix.full_scan > 0 ? rows : operations()) /
         seconds;
}

absl::Status Tally::Verdict() const {
  STOA_RETURN_IF_ERROR(WithContext(
      first_error, absl::StrCat(errors, " operations failed, among them")));
  if (missing_rows > 0) {
    return absl::DataLossError(absl::StrCat(
        "reads found a row missing or incomplete ", missing_rows, " times"));
  }
  if (extra_rows > 0) {
    return absl::DataLossError(absl::StrCat("scans returned ", extra_rows,
                                            " rows more than were loaded"));
  }
  return absl::OkStatus();
}

}  // namespace stoa::loadgen
