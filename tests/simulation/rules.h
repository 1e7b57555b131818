#pragma once

// The data model, written as plainly as it can be and sharing no code with the
// engine. A row is the list of its puts, and a delete removes some of them.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/statusor.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/schema.h"

namespace stoa::simulation {

struct Put {
  std::string family;
  std::string qualifier;
  Timestamp timestamp = 0;
  std::string value;
  int64_t ttl_ms = 0;  // 0 in what a read returns.

  bool SameColumn(const Put& other) const {
    return family == other.family && qualifier == other.qualifier;
  }
  auto operator<=>(const Put&) const = default;
};

// A stored row has them in the order written, a result in the order read.
using Puts = std::vector<Put>;

struct ResultRow {
  std::string key;
  Puts cells;

  bool operator==(const ResultRow&) const = default;
};
using Results = std::vector<ResultRow>;

// What a filter does to the rows of a read. Null does nothing.
using Sieve = std::function<void(Results&)>;

// Removes the puts whose timestamps lie between two bounds, both included.
struct Erase {
  std::optional<std::string> family;  // Nullopt means every one.
  std::optional<std::string> qualifier;
  Timestamp from = 0;
  Timestamp to = kLatest;
};

using Effect = std::variant<Put, Erase>;

struct Write {
  RowMutation mutation;
  Sieve guard;  // The meaning of its IfMatches condition, if it has one.
};

struct Outcome {
  bool applied = true;
  Puts values;  // Of increments and appends.
  std::vector<Effect> effects;
};

void Apply(const Effect& effect, Puts& row);

// Keeps the first `versions` of each column.
void KeepVersions(int versions, Puts& cells);

// The rules for one table at one moment.
class Rules {
 public:
  Rules(const TableSchema& schema, int64_t now_ms)
      : schema_(schema), now_ms_(now_ms) {}

  // Every version of the row that a read can return.
  Puts Visible(const Puts& row) const;

  // What a write would do to the row, or the error that it must get.
  absl::StatusOr<Outcome> Resolve(const Write& write, Puts row,
                                  Timestamp stamp) const;

  // The last moment, up to now, at which any of the row's TTLs ended; or 0.
  int64_t LastExpiry(const Puts& row) const;

 private:
  static absl::int128 OwnExpiry(const Put& put);
  absl::int128 FamilyExpiry(const Put& put) const;

  Puts Versions(const Puts& row, const std::string& family,
                const std::string& qualifier) const;
  absl::Status Validate(const RowMutation& mutation) const;
  bool Holds(const Condition& condition, const Write& write,
             const Puts& row) const;
  absl::StatusOr<std::vector<Effect>> EffectsOf(const Edit& edit,
                                                const Puts& row,
                                                Timestamp stamp) const;
  absl::StatusOr<Put> Accumulate(const Edit& edit, const Puts& row,
                                 Timestamp stamp) const;

  const TableSchema& schema_;
  const int64_t now_ms_;
};

}  // namespace stoa::simulation
