#include "fsstore/dav/if_header.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

absl::Status Expected(absl::string_view what) {
  return absl::InvalidArgumentError(absl::StrCat("the If header lacks ", what));
}

bool Take(absl::string_view& rest, absl::string_view word) {
  rest = absl::StripLeadingAsciiWhitespace(rest);
  if (!absl::StartsWithIgnoreCase(rest, word)) return false;
  rest.remove_prefix(word.size());
  return true;
}

// Returns what comes before `end`, and takes that too.
absl::StatusOr<std::string> TakeUntil(absl::string_view& rest,
                                      absl::string_view end) {
  const size_t length = rest.find(end);
  if (length == absl::string_view::npos) {
    return Expected(absl::StrCat("a closing ", end));
  }
  std::string taken(rest.substr(0, length));
  rest.remove_prefix(length + end.size());
  return taken;
}

absl::StatusOr<IfCondition> TakeCondition(absl::string_view& rest) {
  IfCondition condition{.negated = Take(rest, "Not")};
  if (Take(rest, "<")) {
    STOA_ASSIGN_OR_RETURN(condition.value, TakeUntil(rest, ">"));
  } else if (Take(rest, "[")) {
    condition.kind = IfCondition::Kind::kEntityTag;
    const bool weak = Take(rest, "W/");
    if (!Take(rest, "\"")) return Expected("the quotes of an entity tag");
    STOA_ASSIGN_OR_RETURN(const std::string tag, TakeUntil(rest, "\""));
    if (!Take(rest, "]")) return Expected("a closing ]");
    condition.value = absl::StrCat(weak ? "W/" : "", "\"", tag, "\"");
  } else {
    condition.value = std::string(rest.substr(0, rest.find_first_of(" \t[)")));
    if (!absl::StrContains(condition.value, ':')) {
      return Expected("a lock token, an entity tag or a closing )");
    }
    rest.remove_prefix(condition.value.size());
  }
  return condition;
}

}  // namespace

absl::StatusOr<std::vector<IfList>> ParseIfHeader(absl::string_view header) {
  std::vector<IfList> lists;
  std::string url;
  do {
    if (lists.size() == kMaxIfLists) {
      return absl::InvalidArgumentError(
          absl::StrCat("the If header has more than ", kMaxIfLists, " lists"));
    }
    if (Take(header, "<")) {
      STOA_ASSIGN_OR_RETURN(url, TakeUntil(header, ">"));
    }
    if (!Take(header, "(")) return Expected("an opening (");
    IfList& list = lists.emplace_back(IfList{.url = url});
    do {
      STOA_ASSIGN_OR_RETURN(list.conditions.emplace_back(),
                            TakeCondition(header));
    } while (!Take(header, ")"));
    Take(header, ",");  // Where two headers were joined.
  } while (!header.empty());
  return lists;
}

}  // namespace stoa::fsstore::dav
