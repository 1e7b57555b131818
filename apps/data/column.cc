#include "apps/data/column.h"

#include "absl/strings/str_cat.h"

namespace stoa::apps::data {
namespace {

std::string Place(const ColumnName& column, absl::string_view row,
                  absl::string_view table) {
  return absl::StrCat("column ", column.family(), ":",
                      Printable(column.qualifier()), " of row '",
                      Printable(row), "'",
                      table.empty() ? "" : absl::StrCat(" in table ", table));
}

}  // namespace

ColumnName::operator stoa::Column() const {
  return {std::string(family_), std::string(qualifier_)};
}

Condition ColumnName::NewCondition(CompareOp op, std::string value) const {
  return {std::move(value), op, std::string(family_), std::string(qualifier_)};
}

absl::Status ColumnName::Missing(absl::string_view row,
                                 absl::string_view table) const {
  return absl::NotFoundError(Place(*this, row, table) + " is missing");
}

absl::Status ColumnName::Undecodable(const absl::Status& cause,
                                     absl::string_view row,
                                     absl::string_view table) const {
  return absl::DataLossError(absl::StrCat(
      Place(*this, row, table), " does not decode: ", cause.message()));
}

}  // namespace stoa::apps::data
