// Any text is either refused, or a filter that prints as text for the same
// filter and gives a reader only orders that it can follow.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/base/check.h"
#include "db/model/cell_codec.h"
#include "db/model/cell_filter.h"

namespace stoa {
namespace {

using Verdict = CellFilter::Verdict;

std::string CellsOf(absl::string_view row) {
  std::string block;
  for (const char* family : {"f", "g"}) {
    for (const char* qualifier : {"", "a", "\xFF"}) {
      AppendCell({row, family, qualifier, 2, CellType::kPut, "a\n\xE2\x82"},
                 block);
      AppendCell({row, family, qualifier, 1, CellType::kPut, EncodeInt64(1)},
                 block);
    }
  }
  return block;
}

// Adds the filter's every answer to `answers`.
void ReadRow(CellFilter& filter, absl::string_view row, std::string& answers) {
  const std::string block = CellsOf(row);
  std::vector<Cell> included;
  for (const Cell cell : CellBlock(block)) {
    if (filter.Done()) break;
    const Verdict verdict = filter.Judge(cell);
    absl::StrAppend(&answers, static_cast<int>(verdict));
    if (verdict == Verdict::kNextRow) break;
    if (verdict == Verdict::kSeek) {
      const auto [family, qualifier] = filter.hint();
      STOA_CHECK(std::tuple(family, qualifier) >
                 std::tuple(cell.family(), cell.qualifier()));
    } else if (verdict <= Verdict::kIncludeThenNextRow) {
      const absl::string_view value = filter.Transform(cell.value());
      STOA_CHECK(filter.NeedsValues() || value.empty());
      absl::StrAppend(&answers, value);
      included.push_back(cell);
    }
  }
  if (filter.JudgesWholeRows()) filter.FinishRow(included);
  absl::StrAppend(&answers, included.size());
}

std::string Run(const Filter& filter) {
  std::vector<std::string> rows = {{'\0'}, "a", "a\xFF", "b", "\xFF\xFF"};
  std::string answers;
  for (const Direction direction : {Direction::kForward, Direction::kReverse}) {
    const std::unique_ptr<CellFilter> running = StartFilter(filter, direction);
    for (const std::string& row : rows) {
      if (running->Done()) break;
      if (running->StartRow(row)) {
        ReadRow(*running, row, answers);
        continue;
      }
      const absl::string_view hint = running->RowHint();
      STOA_CHECK(hint.empty() ||
                 (direction == Direction::kForward ? hint > row : hint <= row));
      absl::StrAppend(&answers, hint.substr(0, 16));
    }
    std::ranges::reverse(rows);
  }
  return answers;
}

void Fuzz(absl::string_view text) {
  const absl::StatusOr<Filter> filter = Filter::Parse(text);
  if (!filter.ok()) {
    STOA_CHECK(absl::IsInvalidArgument(filter.status()));
    return;
  }
  const absl::StatusOr<Filter> again = Filter::Parse(filter->ToString());
  STOA_CHECK(again.ok() && again->ToString() == filter->ToString());
  if (filter->empty()) return;
  const bool same_answers = Run(*filter) == Run(*again);
  STOA_CHECK(same_answers || absl::StrContains(text, "RandomRowFilter"));
}

}  // namespace
}  // namespace stoa

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  stoa::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
