#include "db/rpc/endpoint.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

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
