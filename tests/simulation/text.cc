#include "tests/simulation/text.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "stoa/bytes.h"

namespace stoa::simulation {
namespace {

std::string Time(Timestamp time) {
  return time == kLatest ? "latest" : absl::StrCat(time);
}

std::string Text(const Put& put) {
  return absl::StrCat(put.family, ":", Quote(put.qualifier), "@",
                      Time(put.timestamp), "=", Quote(put.value),
                      put.ttl_ms > 0 ? absl::StrCat(" ttl ", put.ttl_ms) : "");
}

std::string Text(const Attributes& attributes) {
  return absl::StrJoin(attributes, " ", absl::PairFormatter("="));
}

std::string Text(const std::vector<FamilySchema>& families) {
  std::string text;
  for (const FamilySchema& family : families) {
    absl::StrAppend(&text, " ", family.name, "{", Text(family.ToAttributes()),
                    "}");
  }
  return text;
}

}  // namespace

std::string Quote(absl::string_view bytes) {
  constexpr size_t kShown = 8;
  if (bytes.size() <= kShown) return absl::StrCat("'", Printable(bytes), "'");
  return absl::StrCat("'", Printable(bytes.substr(0, kShown)), "'+",
                      bytes.size() - kShown);
}

std::string Text(const Puts& cells) {
  const auto format = [](std::string* out, const Put& put) {
    out->append(Text(put));
  };
  return absl::StrCat("[", absl::StrJoin(cells, ", ", format), "]");
}

std::string Text(const ResultRow& row) {
  return absl::StrCat(Quote(row.key), " ", Text(row.cells));
}

std::string Text(const RowMutation& mutation) {
  static constexpr std::array kKinds = {
      "Set",          "Increment",           "Append",       "DeleteVersion",
      "DeleteColumn", "DeleteFamilyVersion", "DeleteFamily", "DeleteRow"};
  static constexpr std::array kOperators = {"<", "<=", "=", "!=", ">=", ">"};
  std::string text = Quote(mutation.row());
  for (const Condition& condition : mutation.conditions()) {
    if (!condition.filter.empty()) {
      absl::StrAppend(&text, " If(", Printable(condition.filter.ToString()),
                      ")");
      continue;
    }
    absl::StrAppendFormat(&text, " If(%s %s %s:%s)", Quote(condition.value),
                          kOperators[static_cast<int>(condition.op)],
                          condition.family, Quote(condition.qualifier));
  }
  for (const Edit& edit : mutation.edits()) {
    const Put put{edit.family, edit.qualifier, edit.timestamp, edit.value,
                  edit.ttl_ms};
    absl::StrAppendFormat(&text, " %s(%s)", kKinds[static_cast<int>(edit.kind)],
                          Text(put));
  }
  return text;
}

std::string Text(const ScanSpec& spec) {
  std::string text = absl::StrFormat(
      "[%s, %s) prefix %s%s limit %d versions %d time [%d, %s) pieces %d",
      Quote(spec.start), Quote(spec.stop), Quote(spec.prefix),
      spec.reverse ? " reverse" : "", spec.limit, spec.versions, spec.time.from,
      Time(spec.time.to), spec.cells_per_piece);
  for (const Column& column : spec.columns) {
    absl::StrAppend(&text, " ", column.family, ":",
                    column.qualifier ? Quote(*column.qualifier) : "*");
  }
  return absl::StrCat(text, " ", Printable(spec.filter.ToString()));
}

std::string Text(const TableSchema& table) {
  return absl::StrCat(table.name, " ", Text(table.ToAttributes()),
                      Text(table.families));
}

std::string Text(const TableChange& change) {
  return absl::StrFormat(
      "add [%s ] replace [%s ] drop [%s] set [%s]", Text(change.add_families),
      Text(change.replace_families), absl::StrJoin(change.drop_families, " "),
      Text(change.attributes));
}

}  // namespace stoa::simulation
