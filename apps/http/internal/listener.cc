#include "apps/http/internal/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::apps::http {

absl::StatusOr<Listener> Listen(const rpc::Endpoint& endpoint) {
  STOA_RETURN_IF_ERROR(endpoint.CheckCanListen());
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* addresses = nullptr;
  int error = EADDRNOTAVAIL;
  getaddrinfo(endpoint.host().c_str(), absl::StrCat(endpoint.port()).c_str(),
              &hints, &addresses);
  const absl::Cleanup free = [addresses] { freeaddrinfo(addresses); };
  for (const addrinfo* next = addresses; next != nullptr;
       next = next->ai_next) {
    const int fd =
        socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int on = 1;
    sockaddr_in6 bound{};  // Its port is where that of IPv4 is.
    socklen_t size = sizeof(bound);
    // Connections inherit TCP_NODELAY.
    if (fd >= 0 &&
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0 &&
        bind(fd, next->ai_addr, next->ai_addrlen) == 0 &&
        listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, reinterpret_cast<sockaddr*>(&bound), &size) == 0) {
      return Listener{fd, ntohs(bound.sin6_port)};
    }
    error = errno;
    close(fd);
  }
  return absl::ErrnoToStatus(error, "cannot listen on " + endpoint.name());
}

std::string IpAddressOf(const sockaddr& address) {
  char text[NI_MAXHOST] = "";
  getnameinfo(
      &address,
      address.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
      text, sizeof(text), nullptr, 0, NI_NUMERICHOST);
  return std::string(absl::StripPrefix(text, "::ffff:"));
}

}  // namespace stoa::apps::http
