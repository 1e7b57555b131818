#include "db/rpc/endpoint.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

bool IsIpAddress(int family, absl::string_view text) {
  in6_addr unused;
  return inet_pton(family, std::string(text).c_str(), &unused) == 1;
}

bool IsHostName(absl::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char each) {
    return absl::ascii_isalnum(each) || absl::StrContains(".-_", each);
  });
}

// Returns 0 or an errno.
int TryBind(const addrinfo& address) {
  const int fd = socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return errno;
  const absl::Cleanup closer = [fd] { close(fd); };
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  return bind(fd, address.ai_addr, address.ai_addrlen) == 0 ? 0 : errno;
}

}  // namespace

Endpoint Endpoint::Tcp(std::string host, int port) {
  Endpoint endpoint;
  endpoint.name_ = absl::StrContains(host, ':')
                       ? absl::StrCat("[", host, "]:", port)
                       : absl::StrCat(host, ":", port);
  endpoint.host_ = std::move(host);
  endpoint.port_ = port;
  return endpoint;
}

absl::StatusOr<Endpoint> Endpoint::Parse(absl::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos || text.back() == ':' ||
      text.back() == ']') {
    return absl::InvalidArgumentError("the port is missing; write host:port");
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
  return Tcp(std::string(host), port);
}

absl::StatusOr<Endpoint> Endpoint::UnixSocket(const std::string& folder,
                                              absl::string_view name) {
  STOA_ASSIGN_OR_RETURN(Descriptor opened,
                        Descriptor::Open(folder, O_PATH | O_DIRECTORY));
  Endpoint endpoint;
  endpoint.name_ = JoinPath(folder, name);
  endpoint.short_path_ =
      absl::StrCat("/proc/self/fd/", opened.get(), "/", name);
  endpoint.folder_ = std::make_shared<Descriptor>(std::move(opened));
  return endpoint;
}

std::string Endpoint::Uri() const {
  return is_tcp() ? "dns:///" + name_ : "unix:" + short_path_;
}

bool Endpoint::IsLoopback() const {
  in_addr v4{};
  in6_addr v6{};
  return host_ == "localhost" ||
         (inet_pton(AF_INET, host_.c_str(), &v4) == 1 &&
          ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host_.c_str(), &v6) == 1 &&
          IN6_IS_ADDR_LOOPBACK(&v6));
}

absl::Status Endpoint::CheckCanListen() const {
  if (!is_tcp()) return absl::OkStatus();
  const std::string context = "cannot listen on " + name_;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* addresses = nullptr;
  if (const int error = getaddrinfo(host_.c_str(), absl::StrCat(port_).c_str(),
                                    &hints, &addresses)) {
    return absl::InvalidArgumentError(
        absl::StrCat(context, ": ", gai_strerror(error)));
  }
  const absl::Cleanup freer = [addresses] { freeaddrinfo(addresses); };
  int error = 0;
  bool bound = false;
  for (const addrinfo* next = addresses; next != nullptr;
       next = next->ai_next) {
    error = TryBind(*next);
    if (error == EADDRINUSE) {
      return absl::AlreadyExistsError(
          absl::StrCat(context, ": port ", port_, " is in use"));
    }
    bound |= error == 0;
  }
  return bound ? absl::OkStatus() : absl::ErrnoToStatus(error, context);
}

absl::Status Endpoint::MakePrivate() const {
  if (is_tcp() || chmod(short_path_.c_str(), S_IRUSR | S_IWUSR) == 0) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, "cannot set the mode of " + name_);
}

}  // namespace stoa::rpc
