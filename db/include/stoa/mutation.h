#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "stoa/cell.h"
#include "stoa/compare_op.h"
#include "stoa/filter.h"
#include "stoa/row.h"

namespace stoa {

// One change to a row. RowMutation's methods say what each kind does.
struct Edit {
  enum class Kind : uint8_t {
    kPut,
    kIncrement,
    kAppend,
    kDeleteVersion,
    kDeleteColumn,
    kDeleteFamilyVersion,
    kDeleteFamily,
    kDeleteRow,
  };

  Kind kind = Kind::kPut;
  std::string family;
  std::string qualifier;
  std::string value;  // For an increment, the amount in EncodeInt64's form.
  Timestamp timestamp = kLatest;
  int64_t ttl_ms = 0;  // 0 means no limit but the family's.
};

// Holds if `value op newest-value-of-the-column`, comparing bytes; or, where a
// filter is given, if any cell of the row passes that.
struct Condition {
  std::string value;
  CompareOp op = CompareOp::kEqual;
  std::string family;
  std::string qualifier;
  Filter filter;
};

// Edits to one row that take effect together, in the order given, and only if
// every condition holds beforehand. Each edit sees those before it.
//
//   table.Apply(RowMutation("order-7")
//                   .IfEquals("state", "phase", "paid")
//                   .Set("state", "phase", "shipped")
//                   .Increment("stats", "changes", 1));
class RowMutation {
 public:
  RowMutation() = default;
  explicit RowMutation(std::string row) : row_(std::move(row)) {}

  // Each method returns *this as an rvalue, so that a chain moves into a call.
  RowMutation&& Set(std::string family, std::string qualifier,
                    std::string value, Timestamp timestamp = kLatest);
  // Adds to an eight-byte counter, which starts at zero and wraps around.
  RowMutation&& Increment(std::string family, std::string qualifier,
                          int64_t amount);
  RowMutation&& Append(std::string family, std::string qualifier,
                       std::string suffix);
  // The cell of the preceding Set, Increment or Append expires this long after
  // its timestamp.
  RowMutation&& ExpireAfter(absl::Duration ttl);

  // A delete hides only what was written before it. kLatest means the newest
  // version for DeleteVersion, and the server's time for the others.
  RowMutation&& DeleteVersion(std::string family, std::string qualifier,
                              Timestamp exactly = kLatest);
  RowMutation&& DeleteColumn(std::string family, std::string qualifier,
                             Timestamp up_to = kLatest);
  RowMutation&& DeleteFamilyVersion(std::string family, Timestamp exactly);
  RowMutation&& DeleteFamily(std::string family, Timestamp up_to = kLatest);
  RowMutation&& DeleteRow(Timestamp up_to = kLatest);

  // As in HBase, `value` is the left operand, and an empty value stands for a
  // missing cell: it passes every operator but kNotEqual against a missing or
  // empty cell, and only kNotEqual against any other. Any other value fails
  // every operator against a missing cell.
  RowMutation&& If(std::string value, CompareOp op, std::string family,
                   std::string qualifier);
  RowMutation&& IfEquals(std::string family, std::string qualifier,
                         std::string value);
  // The cell is missing or empty.
  RowMutation&& IfAbsent(std::string family, std::string qualifier);
  RowMutation&& IfPresent(std::string family, std::string qualifier);
  RowMutation&& IfMatches(Filter filter);

  RowMutation&& Add(Edit edit);
  RowMutation&& Add(Condition condition);

  const std::string& row() const { return row_; }
  const std::vector<Edit>& edits() const { return edits_; }
  const std::vector<Condition>& conditions() const { return conditions_; }

  // What counts against limits::kRequestBytes: the size of its cells.
  int64_t ByteSize() const;

 private:
  std::string row_;
  std::vector<Edit> edits_;
  std::vector<Condition> conditions_;
};

struct WriteResult {
  // False if a condition did not hold; then nothing changed.
  bool applied = true;
  // The new value of each column that was incremented or appended to.
  Row values;
};

}  // namespace stoa
