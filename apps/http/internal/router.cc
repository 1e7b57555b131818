#include "apps/http/internal/router.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::apps::http {

absl::StatusOr<Router> Router::Of(const Routes& routes) {
  Router router;
  for (const Route& route : routes.all()) {
    const std::string name =
        absl::StrCat("the route ", route.method, " ", route.pattern);
    absl::string_view pattern = route.pattern;
    Entry entry{.takes_rest = absl::ConsumeSuffix(&pattern, "/*"),
                .route = &route};
    if (!route.pattern.starts_with('/') || absl::StrContains(pattern, '*')) {
      return absl::InvalidArgumentError(
          name + " must start with /, and can have a * only as its last part");
    }
    STOA_ASSIGN_OR_RETURN(entry.segments, SplitPath(pattern));
    for (const Entry& other : router.entries_) {
      if (other.route->method == route.method &&
          other.segments == entry.segments &&
          other.takes_rest == entry.takes_rest) {
        return absl::InvalidArgumentError(name + " was added twice");
      }
    }
    router.entries_.push_back(std::move(entry));
  }
  std::ranges::sort(router.entries_, std::greater(), [](const Entry& entry) {
    return std::tuple(entry.segments.size(), !entry.takes_rest,
                      entry.route->method == "HEAD");
  });
  return router;
}

Router::Match Router::Find(absl::string_view method,
                           const std::vector<std::string>& segments) const {
  std::set<absl::string_view> allowed;
  for (const Entry& entry : entries_) {
    const auto [unmatched, rest] =
        std::ranges::mismatch(entry.segments, segments);
    if (unmatched != entry.segments.end() ||
        (rest != segments.end() && !entry.takes_rest)) {
      continue;
    }
    const std::string& own = entry.route->method;
    if (own == method || (own == "GET" && method == "HEAD")) {
      return {entry.route, {rest, segments.end()}};
    }
    allowed.insert(own);
    if (own == "GET") allowed.insert("HEAD");
  }
  return {.allowed = absl::StrJoin(allowed, ", ")};
}

}  // namespace stoa::apps::http
