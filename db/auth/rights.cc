#include "stoa/rights.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "db/auth/account_table.h"
#include "db/model/table_name.h"
#include "stoa/bytes.h"

namespace stoa {
namespace {

// A right's name, or the first letters of several.
Rights ParseWord(absl::string_view word) {
  if (word == "all") return Rights::kAll;
  for (const auto& [right, name] : auth::kRightNames) {
    if (word == name) return right;
  }
  Rights rights = Rights::kNone;
  for (const char letter : word) {
    const auto* named = std::ranges::find(
        auth::kRightNames, letter, [](const auto& one) { return one.name[0]; });
    if (named == auth::kRightNames.end()) return Rights::kNone;
    rights = rights | named->right;
  }
  return rights;
}

std::string Describe(absl::string_view scope) {
  if (scope == kWholeDatabase) return "the whole database";
  return absl::StartsWith(scope, "@")
             ? absl::StrCat("namespace '", Printable(scope.substr(1)), "'")
             : absl::StrCat("table '", Printable(scope), "'");
}

}  // namespace

absl::StatusOr<Rights> ParseRights(absl::string_view text) {
  Rights rights = Rights::kNone;
  for (const absl::string_view word : absl::StrSplit(text, ',')) {
    const Rights named =
        ParseWord(absl::AsciiStrToLower(absl::StripAsciiWhitespace(word)));
    if (named == Rights::kNone) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", Printable(word),
          "' is no right; give read, write, admin or all, with commas"));
    }
    rights = rights | named;
  }
  return rights;
}

std::string ToString(Rights rights) {
  std::vector<absl::string_view> names;
  for (const auto& [right, name] : auth::kRightNames) {
    if ((rights & right) == right) names.push_back(name);
  }
  return absl::StrJoin(names, ",");
}

Rights User::RightsOn(absl::string_view scope) const {
  const auto granted = [this](absl::string_view on) {
    const auto found = grants.find(std::string(on));
    return found == grants.end() ? Rights::kNone : found->second;
  };
  Rights everywhere = granted(kWholeDatabase);
  if (scope == kWholeDatabase) return everywhere;

  const bool is_table = !absl::StartsWith(scope, "@");
  const absl::string_view space =
      is_table ? NamespaceOf(scope) : scope.substr(1);
  // Otherwise whoever may write everywhere could become an administrator.
  if (space == auth::kSystemNamespace &&
      (everywhere & Rights::kAdmin) == Rights::kNone) {
    everywhere = Rights::kNone;
  }
  const Rights inherited = everywhere | granted(absl::StrCat("@", space));
  if (!is_table) return inherited;
  // Without a colon, npos + 1 is the start.
  return inherited |
         granted(space == kDefaultNamespace ? scope.substr(scope.find(':') + 1)
                                            : scope);
}

absl::Status User::Check(Rights needed, absl::string_view scope) const {
  const Rights missing = Without(needed, RightsOn(scope));
  if (missing == Rights::kNone) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("user '", name, "' lacks the right '", ToString(missing),
                   "' on ", Describe(scope)));
}

}  // namespace stoa
