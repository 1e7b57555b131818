#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tests/simulation/model.h"
#include "tests/simulation/results.h"

namespace stoa::simulation {

// A scan that stays open while other steps run. It is no snapshot, so each row
// that it yields or passes over must have been so at some moment of its life.
class HeldScan {
 public:
  // The query's filter must judge each row by itself.
  HeldScan(const Table& table, Query query);

  const std::string& table() const { return table_; }

  // Must follow the opening and each change to the table or the clock.
  void Observe(const ModelTable& table, int64_t now_ms);
  // Something has happened that may end the scan with an error.
  void Disturb() { may_fail_ = true; }

  // Checks the next row. Returns false once the scan is over.
  absl::StatusOr<bool> Advance();

 private:
  using Moment = std::map<std::string, Puts>;

  bool Precedes(const std::string& a, const std::string& b) const {
    return query_.spec.reverse ? a > b : a < b;
  }
  absl::Status CheckPassedOver(const std::optional<ResultRow>& next) const;

  const std::string table_;
  Query query_;  // Without its limit.
  const int64_t limit_;
  RowCollector rows_;
  std::vector<Moment> moments_;
  std::optional<std::string> last_row_;
  int64_t rows_read_ = 0;
  bool may_fail_ = false;
};

}  // namespace stoa::simulation
