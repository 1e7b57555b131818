#include "fsstore/dav/exchange.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "fsstore/dav/href.h"
#include "fsstore/dav/if_header.h"
#include "fsstore/serve/conditions.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

// What the user cannot reach has no tokens and no entity tag.
absl::StatusOr<bool> NoMatchIfUnreachable(const absl::Status& error) {
  if (absl::IsNotFound(error) || absl::IsFailedPrecondition(error) ||
      absl::IsPermissionDenied(error)) {
    return false;
  }
  return error;
}

// Judges the conditions on one path, and looks each thing up at most once.
class IfJudge {
 public:
  IfJudge(const Exchange& exchange, std::optional<Path> path)
      : exchange_(exchange), path_(std::move(path)) {}

  absl::StatusOr<bool> Holds(const IfList& list) {
    for (const IfCondition& condition : list.conditions) {
      STOA_ASSIGN_OR_RETURN(const bool matches, Matches(condition));
      if (matches == condition.negated) return false;
    }
    return true;
  }

  std::optional<std::string> etag_seen() const {
    if (!info_ || !info_->ok()) return std::nullopt;
    return (*info_)->etag;
  }

 private:
  absl::StatusOr<bool> Matches(const IfCondition& condition) {
    if (!path_) return false;
    if (condition.kind == IfCondition::Kind::kEntityTag) {
      if (!info_) info_.emplace(exchange_.files.Stat(*path_));
      if (!info_->ok()) return NoMatchIfUnreachable(info_->status());
      return condition.value == EntityTag(**info_);
    }
    if (!place_) place_.emplace(exchange_.Find(*path_));
    if (!place_->ok()) return NoMatchIfUnreachable(place_->status());
    const Place& place = **place_;
    return std::any_of(place.locks.begin(), place.locks.end(),
                       [&](const Lock& lock) {
                         return lock.token == condition.value &&
                                lock.Covers(place.location.path);
                       });
  }

  const Exchange& exchange_;
  const std::optional<Path> path_;
  std::optional<absl::StatusOr<Info>> info_;
  std::optional<absl::StatusOr<Place>> place_;
};

absl::Status CheckIf(const std::vector<IfList>& lists, Exchange& exchange) {
  IfJudge of_target(exchange, exchange.path);
  for (const IfList& list : lists) {
    std::optional<Path> path = exchange.path;
    if (!list.url.empty()) {
      STOA_ASSIGN_OR_RETURN(path, PathOfUrl(list.url, exchange.request));
    }
    const bool is_target = path && path->names() == exchange.path.names();
    STOA_ASSIGN_OR_RETURN(const bool holds,
                          is_target ? of_target.Holds(list)
                                    : IfJudge(exchange, path).Holds(list));
    if (holds) {
      exchange.etag_seen = of_target.etag_seen();
      return absl::OkStatus();
    }
  }
  return absl::AbortedError(
      "the If header does not hold: a lock has ended, or a file has changed");
}

std::set<std::string> TokensOf(const std::vector<IfList>& lists) {
  std::set<std::string> tokens;
  for (const IfList& list : lists) {
    for (const IfCondition& condition : list.conditions) {
      if (condition.kind != IfCondition::Kind::kLockToken) continue;
      tokens.insert(condition.value);
    }
  }
  return tokens;
}

}  // namespace

absl::StatusOr<Exchange> Exchange::Begin(const Site& site,
                                         const apps::http::Request& request) {
  std::vector<IfList> lists;
  if (const auto header = request.Header("if")) {
    STOA_ASSIGN_OR_RETURN(lists, ParseIfHeader(*header));
  }
  STOA_ASSIGN_OR_RETURN(Path path, RequestedPath(request));
  STOA_ASSIGN_OR_RETURN(Files files, site.store.As(request.user.name));
  Exchange exchange{.site = site,
                    .request = request,
                    .files = std::move(files),
                    .path = std::move(path),
                    .guard = LockGuard(request.user.name, TokensOf(lists))};
  if (!lists.empty()) STOA_RETURN_IF_ERROR(CheckIf(lists, exchange));
  return exchange;
}

absl::StatusOr<Depth> Exchange::depth() const {
  const absl::string_view header = request.Header("depth").value_or("infinity");
  if (header == "0") return Depth::kZero;
  if (header == "1") return Depth::kOne;
  if (absl::EqualsIgnoreCase(header, "infinity")) return Depth::kInfinity;
  return absl::InvalidArgumentError("Depth must be 0, 1 or infinity");
}

absl::StatusOr<Info> Exchange::StatTarget() const {
  STOA_ASSIGN_OR_RETURN(Info target, files.Stat(path));
  STOA_RETURN_IF_ERROR(CheckConditions(request, &target));
  return target;
}

std::optional<std::string> Exchange::EtagToKeep(const Info& target) const {
  if (etag_seen || !HasConditions(request)) return etag_seen;
  return target.etag;
}

}  // namespace stoa::fsstore::dav
