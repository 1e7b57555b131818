#include "db/model/table_name.h"

#include <re2/re2.h>

#include "absl/strings/str_format.h"
#include "stoa/bytes.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::Status CheckName(absl::string_view kind, absl::string_view name,
                       const RE2& form, absl::string_view rule) {
  if (name.empty() || name.size() > limits::kNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("a %s name must have 1 to %d bytes, not %d", kind,
                        limits::kNameBytes, name.size()));
  }
  if (RE2::FullMatch(re2::StringPiece(name.data(), name.size()), form)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("%s name '%s' %s", kind, Printable(name), rule));
}

}  // namespace

absl::StatusOr<std::string> CanonicalTableName(absl::string_view name) {
  static const LazyRE2 kForm = {R"([\pL\p{Nd}_][\pL\p{Nd}_.-]*)"};
  const absl::string_view space = NamespaceOf(name);
  // Without a colon, npos + 1 is the start.
  const absl::string_view table = name.substr(name.find(':') + 1);
  STOA_RETURN_IF_ERROR(ValidateNamespace(space));
  STOA_RETURN_IF_ERROR(
      CheckName("table", table, *kForm,
                "may have only letters, digits, '_', '-' and '.', and may not "
                "start with '-' or '.'"));
  if (table == "zookeeper") {
    return absl::InvalidArgumentError("table name 'zookeeper' is reserved");
  }
  return std::string(space == kDefaultNamespace ? table : name);
}

absl::string_view NamespaceOf(absl::string_view canonical) {
  const size_t colon = canonical.find(':');
  return colon == absl::string_view::npos ? kDefaultNamespace
                                          : canonical.substr(0, colon);
}

absl::Status ValidateNamespace(absl::string_view name) {
  static const LazyRE2 kForm = {R"(\w+)"};
  return CheckName("namespace", name, *kForm,
                   "may have only ASCII letters, digits and '_'");
}

}  // namespace stoa
