// LOCK and UNLOCK.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "apps/data/guid.h"
#include "fsstore/dav/methods.h"
#include "fsstore/dav/properties.h"
#include "fsstore/dav/refusal.h"
#include "fsstore/dav/xml.h"
#include "fsstore/serve/conditions.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

using apps::http::Response;

// Also how long a client that has crashed keeps others out.
constexpr int64_t kMaxLockSeconds = 3600;
constexpr size_t kMaxOwnerBytes = 4096;

constexpr char kTokenIsForOtherPath[] = "<D:lock-token-matches-request-uri/>";

absl::Time Expiry(const Exchange& exchange) {
  const absl::string_view wishes =
      exchange.request.Header("timeout").value_or("");
  const std::string first = absl::AsciiStrToLower(
      absl::StripAsciiWhitespace(wishes.substr(0, wishes.find(','))));
  int64_t seconds = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(first, "second-"), &seconds) ||
      seconds <= 0 || seconds > kMaxLockSeconds) {
    seconds = kMaxLockSeconds;
  }
  return exchange.site.locks.now() + absl::Seconds(seconds);
}

absl::StatusOr<Lock> WantedLock(const Exchange& exchange) {
  STOA_ASSIGN_OR_RETURN(const Depth depth, exchange.depth());
  if (depth == Depth::kOne) {
    return absl::InvalidArgumentError("a LOCK's Depth must be 0 or infinity");
  }
  STOA_ASSIGN_OR_RETURN(const auto document,
                        XmlDocument::Parse(exchange.request.body, "lockinfo"));
  const std::optional<XmlElement> scope = document.root().Child("lockscope");
  const std::optional<XmlElement> type = document.root().Child("locktype");
  const std::optional<XmlElement> owner = document.root().Child("owner");
  if (!type || !type->Child("write") || !scope ||
      scope->Child("shared").has_value() ==
          scope->Child("exclusive").has_value()) {
    return absl::InvalidArgumentError(
        "a lock's type must be write, and its scope exclusive or shared");
  }
  Lock lock{
      .token = absl::StrCat("urn:uuid:", apps::data::Guid::Random().ToString()),
      .user = exchange.request.user.name,
      .owner = owner ? owner->Detached() : "",
      .deep = depth == Depth::kInfinity,
      .shared = scope->Child("shared").has_value(),
      .expires = Expiry(exchange)};
  if (lock.owner.size() > kMaxOwnerBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a lock's owner may have at most ", kMaxOwnerBytes, " bytes"));
  }
  return lock;
}

absl::Status Grant(const Lock& wanted, const Path& path,
                   std::vector<Lock>& locks) {
  for (const Lock& rival : locks) {
    if ((rival.shared && wanted.shared) ||
        (!rival.Covers(wanted.path) && !wanted.Covers(rival.path))) {
      continue;
    }
    return Refusal(
        423,
        absl::StrCat(rival.Covers(wanted.path) ? "" : "something in ",
                     path.ToString(), " is locked by ", rival.user),
        "<D:no-conflicting-lock/>");
  }
  locks.push_back(wanted);
  return absl::OkStatus();
}

absl::Status Revoke(const LockTable& table, const Location& location,
                    absl::string_view token) {
  return table.Change(location.home, [&](std::vector<Lock>& locks) {
    std::erase_if(locks, [&](const Lock& lock) { return lock.token == token; });
    return absl::OkStatus();
  });
}

Response Describe(int status, const Lock& lock, const Exchange& exchange,
                  const Location& location, const Info* target) {
  const NodeType type = target != nullptr ? target->type : NodeType::kFile;
  return XmlResponse(
      status, absl::StrCat("<D:prop xmlns:D=\"DAV:\"><D:lockdiscovery>",
                           ActiveLock(lock, exchange.path, location.path, type,
                                      exchange.site.locks.now()),
                           "</D:lockdiscovery></D:prop>\n"));
}

// Also makes an empty file if nothing is there, as RFC 4918 asks.
absl::StatusOr<Response> NewLock(const Exchange& exchange, const Place& place,
                                 const Info* target) {
  const LockTable& table = exchange.site.locks;
  STOA_ASSIGN_OR_RETURN(Lock lock, WantedLock(exchange));
  lock.path = place.location.path;
  if (target == nullptr) {
    STOA_RETURN_IF_ERROR(exchange.guard.CheckRebind(place));
    // This only asks whether the user may write there.
    STOA_RETURN_IF_ERROR(exchange.files.StartUpload(place.path).status());
  }
  STOA_RETURN_IF_ERROR(
      table.Change(place.location.home, [&](std::vector<Lock>& locks) {
        return Grant(lock, place.path, locks);
      }));

  int status = 200;
  if (target == nullptr) {
    const absl::Status made =
        exchange.files.Write(place.path, "", {.must_be_new = true}).status();
    if (made.ok()) {
      status = 201;
    } else if (!absl::IsAlreadyExists(made)) {
      Revoke(table, place.location, lock.token).IgnoreError();
      return made;
    }
  }
  Response response = Describe(status, lock, exchange, place.location, target);
  response.Set("Lock-Token", absl::StrCat("<", lock.token, ">"));
  return response;
}

absl::StatusOr<Response> RefreshLock(const Exchange& exchange,
                                     const Location& location,
                                     const Info* target) {
  if (!exchange.request.Header("if")) {
    return absl::InvalidArgumentError(
        "a LOCK needs a body, or an If header with the token to refresh");
  }
  Lock refreshed;
  STOA_RETURN_IF_ERROR(
      exchange.site.locks.Change(location.home, [&](std::vector<Lock>& locks) {
        for (Lock& lock : locks) {
          if (!exchange.guard.Holds(lock) || !lock.Covers(location.path)) {
            continue;
          }
          lock.expires = Expiry(exchange);
          refreshed = lock;
          return absl::OkStatus();
        }
        return Refusal(412, "you hold no such lock here", kTokenIsForOtherPath);
      }));
  return Describe(200, refreshed, exchange, location, target);
}

}  // namespace

absl::StatusOr<Response> TakeLock(const Exchange& exchange) {
  const absl::StatusOr<Info> found = exchange.files.Stat(exchange.path);
  if (!absl::IsNotFound(found.status())) STOA_RETURN_IF_ERROR(found.status());
  const Info* target = found.ok() ? &*found : nullptr;
  STOA_RETURN_IF_ERROR(CheckConditions(exchange.request, target));
  if (target != nullptr && !target->may.write) {
    return absl::PermissionDeniedError(absl::StrCat(
        "you may not write ", exchange.path.ToString(), ", so not lock it"));
  }
  STOA_ASSIGN_OR_RETURN(const Place place, exchange.Find(exchange.path));
  return absl::StripAsciiWhitespace(exchange.request.body).empty()
             ? RefreshLock(exchange, place.location, target)
             : NewLock(exchange, place, target);
}

absl::StatusOr<Response> ReleaseLock(const Exchange& exchange) {
  const auto header = exchange.request.Header("lock-token");
  if (!header) return absl::InvalidArgumentError("there is no Lock-Token");
  const absl::string_view token =
      absl::StripSuffix(absl::StripPrefix(*header, "<"), ">");
  STOA_ASSIGN_OR_RETURN(const Place place, exchange.Find(exchange.path));
  const auto lock = std::find_if(place.locks.begin(), place.locks.end(),
                                 [&](const Lock& candidate) {
                                   return candidate.token == token &&
                                          candidate.Covers(place.location.path);
                                 });
  if (lock == place.locks.end()) {
    return Refusal(409, "there is no such lock here", kTokenIsForOtherPath);
  }
  // Users may break any lock in their own homes.
  const std::string& user = exchange.request.user.name;
  if (lock->user != user && place.location.home != user) {
    return absl::PermissionDeniedError(
        absl::StrCat("the lock belongs to ", lock->user));
  }
  STOA_RETURN_IF_ERROR(Revoke(exchange.site.locks, place.location, token));
  return Response{.status = 204};
}

}  // namespace stoa::fsstore::dav
