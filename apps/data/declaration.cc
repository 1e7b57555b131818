#include "apps/data/declaration.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "apps/data/ensure_table.h"
#include "stoa/status.h"

namespace stoa::apps::data::internal {
namespace {

// A table's layout is the name of an empty family, its label. So it is created
// and dropped with the table in one step, outlasts a truncation, takes no row
// key, and can be read by whoever may use the table.
constexpr absl::string_view kLabelStart = "~layout";
// Of the label and of the encodings that it names.
constexpr int kFormatVersion = 1;

std::string LabelOf(const Declaration& declaration, absl::string_view layout) {
  return absl::StrCat(kLabelStart, kFormatVersion,
                      ";version=", declaration.version, ";key=", layout);
}

std::vector<std::string> LabelsIn(const TableSchema& schema) {
  std::vector<std::string> labels;
  for (const FamilySchema& family : schema.families) {
    if (absl::StartsWith(family.name, kLabelStart)) {
      labels.push_back(family.name);
    }
  }
  return labels;
}

absl::Status CheckLabel(const TableSchema& stored, const std::string& label) {
  const std::vector<std::string> labels = LabelsIn(stored);
  if (labels == std::vector{label}) return absl::OkStatus();
  if (labels.empty()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "table %s was not created from a declaration, so its layout is "
        "unknown; use another table name or, if its rows fit, add the family "
        "'%s'",
        stored.name, label));
  }
  return absl::FailedPreconditionError(absl::StrFormat(
      "table %s is stored as '%s', but this program declares '%s'; use the "
      "program that wrote it, or another table name",
      stored.name, absl::StrJoin(labels, "' and '"), label));
}

}  // namespace

absl::StatusOr<Table> EnsureDeclared(
    const Database& database, const Declaration& declaration,
    absl::string_view layout, const std::vector<std::string>& split_keys) {
  TableSchema schema = declaration.schema;
  STOA_RETURN_IF_ERROR(schema.Validate());
  if (!LabelsIn(schema).empty()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "table %s: family names that start with '%s' are reserved", schema.name,
        kLabelStart));
  }
  const std::string label = LabelOf(declaration, layout);
  if (label.size() > limits::kNameBytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "table %s: its key has too many parts, as '%s' exceeds %d bytes",
        schema.name, label, limits::kNameBytes));
  }
  schema.families.push_back({label});
  return EnsureTable(
      database, schema, split_keys,
      [&](const TableSchema& stored) { return CheckLabel(stored, label); });
}

absl::StatusOr<Table> OpenDeclared(const Database& database,
                                   const Declaration& declaration,
                                   absl::string_view layout) {
  const std::string& name = declaration.schema.name;
  STOA_ASSIGN_OR_RETURN(const TableStatus table,
                        database.admin().DescribeTable(name));
  STOA_RETURN_IF_ERROR(CheckLabel(table.schema, LabelOf(declaration, layout)));
  return database.OpenTable(name);
}

}  // namespace stoa::apps::data::internal
