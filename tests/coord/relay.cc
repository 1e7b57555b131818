#include "tests/coord/relay.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/base/check.h"

namespace stoa::test {
namespace {

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(port),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// What has arrived, or nullopt once the other side has hung up.
std::optional<std::string> Receive(int socket) {
  char bytes[16384];
  const ssize_t size = recv(socket, bytes, sizeof(bytes), MSG_DONTWAIT);
  if (size > 0) return std::string(bytes, size);
  if (size < 0 && errno == EAGAIN) return "";
  return std::nullopt;
}

bool Send(int socket, const std::string& bytes) {
  return bytes.empty() || send(socket, bytes.data(), bytes.size(),
                               MSG_NOSIGNAL) == std::ssize(bytes);
}

}  // namespace

Relay::Relay(const std::string& server_address)
    : server_port_(
          std::stoi(server_address.substr(server_address.rfind(':') + 1))),
      listener_(
          socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_in local = Loopback(0);
  auto* generic = reinterpret_cast<sockaddr*>(&local);
  socklen_t size = sizeof(local);
  STOA_CHECK(bind(listener_, generic, size) == 0 &&
             listen(listener_, 16) == 0 &&
             getsockname(listener_, generic, &size) == 0);
  address_ = absl::StrCat("127.0.0.1:", ntohs(local.sin_port));
  thread_ = std::thread([this] { Run(); });
}

Relay::~Relay() {
  Cut();
  stopping_ = true;
  thread_.join();
  close(listener_);
}

void Relay::Cut() {
  const MutexLock lock(mu_);
  cut_ = true;
}

void Relay::Mend() {
  const MutexLock lock(mu_);
  cut_ = false;
}

void Relay::LoseAnswerTo(const std::string& text) {
  const MutexLock lock(mu_);
  fatal_text_ = text;
}

void Relay::Run() {
  while (!stopping_ || !pairs_.empty()) {
    std::vector<pollfd> sockets = {{listener_, POLLIN}};
    for (const Pair& pair : pairs_) {
      sockets.push_back({pair.client, POLLIN});
      sockets.push_back({pair.server, POLLIN});
    }
    poll(sockets.data(), sockets.size(), /*timeout=*/10);
    const MutexLock lock(mu_);
    Accept();
    pairs_.remove_if([this](Pair& pair) {
      if (!cut_ && Pump(pair)) return false;
      close(pair.client);
      close(pair.server);
      return true;
    });
  }
}

void Relay::Accept() {
  const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  if (client < 0) return;
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in to = Loopback(server_port_);
  // Pump closes a pair that did not connect.
  if (!cut_)
    connect(server, reinterpret_cast<const sockaddr*>(&to), sizeof(to));
  pairs_.push_back({client, server});
}

bool Relay::Pump(Pair& pair) {
  const std::optional<std::string> answer = Receive(pair.server);
  if (!answer) return false;
  if (pair.doomed && !answer->empty()) {
    ++answers_lost_;
    return false;
  }
  const std::optional<std::string> request = Receive(pair.client);
  if (!request) return false;
  if (!fatal_text_.empty() && absl::StrContains(*request, fatal_text_)) {
    fatal_text_.clear();
    pair.doomed = true;
  }
  return Send(pair.client, *answer) && Send(pair.server, *request);
}

}  // namespace stoa::test
