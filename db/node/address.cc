#include "db/node/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kScheme = "stoa://";

bool IsIpAddress(int family, absl::string_view text) {
  in6_addr unused;
  return inet_pton(family, std::string(text).c_str(), &unused) == 1;
}

bool IsHostName(absl::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char each) {
    return absl::ascii_isalnum(each) || absl::StrContains(".-_", each);
  });
}

absl::StatusOr<rpc::Endpoint> ParseHostAndPort(absl::string_view text) {
  absl::ConsumeSuffix(&text, "/");
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos || text.back() == ':' ||
      text.back() == ']') {
    return absl::InvalidArgumentError(
        "the port is missing; write stoa://host:port");
  }
  absl::string_view host = text.substr(0, colon);
  const bool bracketed = absl::StartsWith(host, "[") && host.back() == ']';
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (bracketed ? !IsIpAddress(AF_INET6, host) : !IsHostName(host)) {
    return absl::InvalidArgumentError(
        "the host must be a name, an IPv4 address or an [IPv6] address");
  }
  const absl::string_view digits = text.substr(colon + 1);
  int port = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(digits, &port) || port < 1 || port > 65535) {
    return absl::InvalidArgumentError(
        "the port must be a number from 1 to 65535");
  }
  return rpc::Endpoint::Tcp(std::string(host), port);
}

absl::Status CheckIsFolder(absl::string_view address) {
  if (address.empty()) {
    return absl::InvalidArgumentError(
        "it is empty; give a folder or stoa://host:port");
  }
  if (absl::StartsWithIgnoreCase(address, "zk://")) {
    return absl::UnimplementedError("clusters (zk://) are not supported yet");
  }
  if (const size_t end = address.find("://"); end != absl::string_view::npos) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown scheme '", Printable(address.substr(0, end)),
                     "'; a server is stoa://host:port"));
  }
  if (address.front() == '/' || address.front() == '.') return absl::OkStatus();
  if (address == "~" || absl::StartsWith(address, "~/")) {
    return absl::InvalidArgumentError(
        "the shell did not expand the ~; write the path in full");
  }
  if (absl::StrContains(address, ':') || address == "localhost" ||
      IsIpAddress(AF_INET, address)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a server is stoa://host:port; for a folder of this name, "
                     "write ./",
                     Printable(address)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<rpc::Endpoint>> Parse(absl::string_view address) {
  if (absl::StrContains(address, '\0')) {
    return absl::InvalidArgumentError("it holds a zero byte");
  }
  if (absl::StartsWithIgnoreCase(address, kScheme)) {
    return ParseHostAndPort(address.substr(kScheme.size()));
  }
  STOA_RETURN_IF_ERROR(CheckIsFolder(address));
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::optional<rpc::Endpoint>> ParseAddress(
    absl::string_view address) {
  absl::StatusOr<std::optional<rpc::Endpoint>> parsed = Parse(address);
  STOA_RETURN_IF_ERROR(
      WithContext(parsed.status(),
                  absl::StrCat("database address '", Printable(address), "'")));
  return parsed;
}

}  // namespace stoa
