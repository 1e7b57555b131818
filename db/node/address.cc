#include "db/node/address.h"

#include <arpa/inet.h>

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kScheme = "stoa://";

bool IsIpv4Address(absl::string_view text) {
  in_addr unused;
  return inet_pton(AF_INET, std::string(text).c_str(), &unused) == 1;
}

absl::Status CheckIsFolder(absl::string_view address) {
  if (address.empty()) {
    return absl::InvalidArgumentError(
        "it is empty; give a folder, stoa://host:port or zk://host:port");
  }
  if (const size_t end = address.find("://"); end != absl::string_view::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown scheme '", Printable(address.substr(0, end)),
        "'; a server is stoa://host:port, and a cluster zk://host:port"));
  }
  if (address.front() == '/' || address.front() == '.') return absl::OkStatus();
  if (address == "~" || absl::StartsWith(address, "~/")) {
    return absl::InvalidArgumentError(
        "the shell did not expand the ~; write the path in full");
  }
  if (absl::StrContains(address, ':') || address == "localhost" ||
      IsIpv4Address(address)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a server is stoa://host:port; for a folder of this name, "
                     "write ./",
                     Printable(address)));
  }
  return absl::OkStatus();
}

absl::StatusOr<Address> Parse(absl::string_view address) {
  if (absl::StrContains(address, '\0')) {
    return absl::InvalidArgumentError("it holds a zero byte");
  }
  if (absl::StartsWithIgnoreCase(address, kScheme)) {
    STOA_ASSIGN_OR_RETURN(rpc::Endpoint server,
                          rpc::Endpoint::Parse(absl::StripSuffix(
                              address.substr(kScheme.size()), "/")));
    return server;
  }
  if (absl::StartsWithIgnoreCase(address, kClusterScheme)) {
    return ClusterAddress{std::string(address.substr(kClusterScheme.size()))};
  }
  STOA_RETURN_IF_ERROR(CheckIsFolder(address));
  return FolderAddress{std::string(address)};
}

}  // namespace

absl::StatusOr<Address> ParseAddress(absl::string_view address) {
  if (const size_t start = address.find("://");
      start != absl::string_view::npos &&
      absl::StrContains(
          address.substr(start, address.find('/', start + 3) - start), '@')) {
    return absl::InvalidArgumentError(
        "a database address holds no login; give that as --db-user and a "
        "password");
  }
  absl::StatusOr<Address> parsed = Parse(address);
  STOA_RETURN_IF_ERROR(
      WithContext(parsed.status(),
                  absl::StrCat("database address '", Printable(address), "'")));
  return parsed;
}

}  // namespace stoa
