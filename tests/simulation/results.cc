#include "tests/simulation/results.h"

#include <algorithm>
#include <string>
#include <utility>

#include "stoa/status.h"
#include "tests/simulation/text.h"

namespace stoa::simulation {

Puts CellsOf(const Row& row) {
  Puts cells;
  for (const Cell cell : row) {
    cells.push_back({std::string(cell.family()), std::string(cell.qualifier()),
                     cell.timestamp(), std::string(cell.value())});
  }
  return cells;
}

Answer AnswerOf(const absl::StatusOr<WriteResult>& result) {
  STOA_RETURN_IF_ERROR(result.status());
  return Outcome{result->applied, CellsOf(result->values)};
}

absl::Status CompareCodes(const absl::Status& got,
                          const absl::Status& expected) {
  if (got.code() == expected.code()) return absl::OkStatus();
  return Mismatch("got %s\nexpected %s", got.ToString(), expected.ToString());
}

absl::Status CompareRows(const Results& got, const Results& expected) {
  if (got == expected) return absl::OkStatus();
  const auto [one, other] = std::ranges::mismatch(got, expected);
  return Mismatch("after %d equal rows\ngot      %s\nexpected %s",
                  one - got.begin(), one == got.end() ? "the end" : Text(*one),
                  other == expected.end() ? "the end" : Text(*other));
}

RowCollector::RowCollector(const Table& table, const ScanSpec& spec,
                           CallOptions options)
    : cells_per_piece_(spec.cells_per_piece),
      stream_(table.Scan(spec, options)),
      piece_(stream_.begin()) {}

absl::StatusOr<std::optional<ResultRow>> RowCollector::Next() {
  std::optional<ResultRow> row;
  for (bool more = true; more && piece_ != RowStream::end(); ++piece_) {
    STOA_ASSIGN_OR_RETURN(const Row piece, *piece_);
    if (!row) row = {std::string(piece.key())};
    if (piece.key() != row->key) break;
    const Puts cells = CellsOf(piece);
    if (cells_per_piece_ > 0 && std::ssize(cells) > cells_per_piece_) {
      return Mismatch("a piece has too many cells: %s", Text(cells));
    }
    row->cells.insert(row->cells.end(), cells.begin(), cells.end());
    more = piece.continues();
  }
  return row;
}

absl::Status RowCollector::ReadAll(Results& rows) {
  while (true) {
    STOA_ASSIGN_OR_RETURN(std::optional<ResultRow> row, Next());
    if (!row) return absl::OkStatus();
    rows.push_back(*std::move(row));
  }
}

}  // namespace stoa::simulation
