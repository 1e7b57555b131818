#include "db/console/shell/layout.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "apps/output.h"
#include "stoa/bytes.h"

namespace stoa::shell {
namespace {

absl::string_view MarkerName(CellType type) {
  switch (type) {
    case CellType::kDeleteFamilyVersion:
      return "DeleteFamilyVersion";
    case CellType::kDeleteColumn:
      return "DeleteColumn";
    case CellType::kDeleteFamily:
      return "DeleteFamily";
    default:
      return "Delete";
  }
}

}  // namespace

absl::Status Layout::Header(absl::string_view left,
                            absl::string_view right) const {
  return Columns(absl::StrCat(left, " "), right);
}

absl::Status Layout::Line(absl::string_view left,
                          absl::string_view right) const {
  return Columns(absl::StrCat(" ", left), right);
}

absl::Status Layout::Footer(int64_t rows) {
  return apps::Print(absl::StrCat(rows, " row(s)\n"));
}

absl::Status Layout::Columns(std::string left, absl::string_view right) const {
  left.resize(std::max(left.size(), left_width_), ' ');
  return apps::Print(absl::StrCat(left, " ", right, "\n"));
}

std::string ColumnText(Cell cell) {
  return absl::StrCat(Printable(cell.family()), ":",
                      Printable(cell.qualifier()));
}

std::string VersionText(Cell cell) {
  static const absl::TimeZone zone = absl::LocalTimeZone();
  const std::string time = absl::FormatTime(
      "%Y-%m-%dT%H:%M:%E3S", absl::FromUnixMillis(cell.timestamp()), zone);
  return cell.type() == CellType::kPut
             ? absl::StrCat("timestamp=", time,
                            ", value=", Printable(cell.value()))
             : absl::StrCat("timestamp=", time,
                            ", type=", MarkerName(cell.type()));
}

}  // namespace stoa::shell
