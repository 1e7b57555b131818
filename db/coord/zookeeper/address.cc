#include "db/coord/zookeeper/address.h"

#include <netdb.h>

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace stoa::zk {
namespace {

// NAME, NAME:PORT, [IPV6] or [IPV6]:PORT.
std::optional<Address::Host> ParseHost(absl::string_view text) {
  const bool bracketed = absl::ConsumePrefix(&text, "[");
  const absl::string_view name =
      text.substr(0, text.find(bracketed ? ']' : ':'));
  text.remove_prefix(name.size());
  if (name.empty() || !std::ranges::all_of(name, absl::ascii_isgraph) ||
      (bracketed && !absl::ConsumePrefix(&text, "]"))) {
    return std::nullopt;
  }
  Address::Host host{std::string(name)};
  if (text.empty()) return host;
  if (!absl::ConsumePrefix(&text, ":") || !absl::SimpleAtoi(text, &host.port) ||
      host.port < 1 || host.port > 65535) {
    return std::nullopt;
  }
  return host;
}

}  // namespace

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  const auto refuse = [text](absl::string_view why) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "ZooKeeper address '%s': %s; write it as host1:2181,host2:2181/stoa",
        text, why));
  };
  absl::string_view rest = absl::StripAsciiWhitespace(text);
  absl::ConsumePrefix(&rest, "zk://");
  const absl::string_view quorum = rest.substr(0, rest.find('/'));
  rest.remove_prefix(quorum.size());

  Address address;
  for (const absl::string_view part :
       absl::StrSplit(quorum, ',', absl::SkipWhitespace())) {
    const std::optional<Host> host =
        ParseHost(absl::StripAsciiWhitespace(part));
    if (!host) return refuse(absl::StrCat("'", part, "' is no host and port"));
    address.hosts.push_back(*host);
  }
  if (address.hosts.empty()) return refuse("it names no host");

  std::string base;
  for (const absl::string_view part :
       absl::StrSplit(rest, '/', absl::SkipEmpty())) {
    // A colon or a comma here comes from a znode written after each host.
    if (part == "." || part == ".." || part.find_first_of(":,") != part.npos ||
        std::ranges::any_of(part, absl::ascii_iscntrl)) {
      return refuse(absl::StrCat("'", part, "' cannot be part of the znode"));
    }
    absl::StrAppend(&base, "/", part);
  }
  if (!base.empty()) address.base = base;
  return address;
}

std::string Address::Quorum() const {
  return absl::StrJoin(hosts, ",", [](std::string* to, const Host& host) {
    const bool ipv6 = absl::StrContains(host.name, ':');
    absl::StrAppend(to, ipv6 ? "[" : "", host.name, ipv6 ? "]:" : ":",
                    host.port);
  });
}

absl::StatusOr<std::vector<std::string>> Address::Resolve() const {
  std::set<std::string> resolved;
  std::vector<std::string> failures;
  for (const Host& host : hosts) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error =
            getaddrinfo(host.name.c_str(), nullptr, &hints, &found)) {
      failures.push_back(absl::StrCat(host.name, ": ", gai_strerror(error)));
      continue;
    }
    for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
      char ip[NI_MAXHOST];
      if (getnameinfo(one->ai_addr, one->ai_addrlen, ip, sizeof(ip), nullptr, 0,
                      NI_NUMERICHOST) == 0) {
        resolved.insert(absl::StrCat(ip, ":", host.port));
      }
    }
    freeaddrinfo(found);
  }
  if (resolved.empty()) {
    return absl::UnavailableError(
        absl::StrCat("no host resolves (", absl::StrJoin(failures, "; "), ")"));
  }
  return std::vector(resolved.begin(), resolved.end());
}

}  // namespace stoa::zk
