#include "db/fs/hdfs/socket.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <asio/connect.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <utility>

#include "absl/strings/str_format.h"
#include "db/base/clock.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

using Tcp = asio::ip::tcp;

constexpr size_t kMinBufferBytes = 80 << 10;
constexpr size_t kMaxIdleSockets = 64;

absl::Status SocketError(const asio::error_code& error) {
  return absl::UnavailableError(error == asio::error::eof
                                    ? "the connection was closed"
                                    : error.message());
}

// Never run: each thread waits for its own socket, which saves a hand-over.
asio::io_context& SharedContext() {
  static auto* const context = new asio::io_context;
  return *context;
}

// Only Asio's asynchronous connect can be given up, and that needs a context
// to run.
asio::error_code ConnectWithin(const Address& address, absl::Duration limit,
                               Tcp::socket& socket) try {
  asio::io_context context;
  Tcp::socket connecting(context);
  asio::error_code result = asio::error::timed_out;
  asio::async_connect(
      connecting,
      Tcp::resolver(context).resolve(address.host, absl::StrCat(address.port),
                                     Tcp::resolver::numeric_service),
      [&](asio::error_code error, const Tcp::endpoint&) { result = error; });
  context.run_for(absl::ToChronoMilliseconds(limit));
  context.poll();  // This process may have been paused.
  if (result) return result;
  const Tcp protocol = connecting.local_endpoint().protocol();
  socket.assign(protocol, connecting.release());
  fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
  socket.set_option(Tcp::no_delay(true));
  socket.non_blocking(true);
  return {};
} catch (const asio::system_error& error) {
  return error.code();
}

}  // namespace

Patience WaitUpTo(absl::Duration limit) {
  return [limit](absl::Duration waited) {
    if (waited < limit) return absl::OkStatus();
    return absl::UnavailableError(
        absl::StrFormat("no answer for %s", absl::FormatDuration(limit)));
  };
}

struct Socket::Stream {
  Tcp::socket socket{SharedContext()};
};

absl::StatusOr<std::unique_ptr<Socket>> Socket::Connect(const Address& address,
                                                        absl::Duration limit) {
  auto stream = std::make_unique<Stream>();
  if (const auto error = ConnectWithin(address, limit, stream->socket)) {
    return SocketError(error);
  }
  return std::unique_ptr<Socket>(
      new Socket(address, std::move(stream), WaitUpTo(limit)));
}

Socket::Socket(Address address, std::unique_ptr<Stream> stream,
               Patience patience)
    : address_(std::move(address)),
      stream_(std::move(stream)),
      patience_(std::move(patience)) {}

Socket::~Socket() = default;

absl::Status Socket::Write(absl::string_view head, absl::string_view body) {
  std::array parts = {asio::buffer(head.data(), head.size()),
                      asio::buffer(body.data(), body.size())};
  while (asio::buffer_size(parts) > 0) {
    asio::error_code error;
    const size_t count = stream_->socket.write_some(parts, error);
    if (error == asio::error::would_block) {
      STOA_RETURN_IF_ERROR(Await(POLLOUT));
    } else if (error) {
      return SocketError(error);
    }
    parts[1] += count - std::min(count, parts[0].size());
    parts[0] += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::string_view> Socket::Read(size_t count) {
  if (begin_ == end_ || begin_ + count > buffer_.size()) {
    if (begin_ > 0) {
      std::copy(buffer_.data() + begin_, buffer_.data() + end_, buffer_.data());
    }
    end_ -= std::exchange(begin_, 0);
    buffer_.resize(std::max({buffer_.size(), count, kMinBufferBytes}));
  }
  while (end_ - begin_ < count) {
    asio::error_code error;
    end_ += stream_->socket.read_some(asio::buffer(buffer_) + end_, error);
    if (error == asio::error::would_block) {
      STOA_RETURN_IF_ERROR(Await(POLLIN));
    } else if (error) {
      return SocketError(error);
    }
  }
  return absl::string_view(
      buffer_.data() + std::exchange(begin_, begin_ + count), count);
}

bool Socket::HasInput() {
  return begin_ < end_ || Poll(POLLIN, absl::ZeroDuration());
}

absl::Status Socket::HangUp() {
  asio::error_code error;
  stream_->socket.shutdown(Tcp::socket::shutdown_send, error);
  return error ? SocketError(error) : Await(POLLIN);
}

bool Socket::Poll(int16_t events, absl::Duration limit) {
  pollfd watched = {.fd = stream_->socket.native_handle(), .events = events};
  const absl::Duration deadline = Uptime() + limit;
  int ready = 0;
  while ((ready = poll(&watched, 1, absl::ToInt64Milliseconds(limit))) < 0 &&
         errno == EINTR) {
    limit = std::max(deadline - Uptime(), absl::ZeroDuration());
  }
  return ready > 0;
}

absl::Status Socket::Await(int16_t events) {
  // Counted, not timed: a pause of this process is not the peer's fault.
  constexpr absl::Duration kStep = absl::Seconds(1);
  for (absl::Duration waited = kStep; !Poll(events, kStep); waited += kStep) {
    STOA_RETURN_IF_ERROR(patience_(waited));
  }
  return absl::OkStatus();
}

std::unique_ptr<Socket> SocketPool::Take(const Address& address) {
  CloseExpired();
  const MutexLock lock(mu_);
  for (auto idle = idle_.end(); idle != idle_.begin();) {
    if ((--idle)->socket->address() != address) continue;
    std::unique_ptr<Socket> socket = std::move(idle->socket);
    idle_.erase(idle);
    return socket;
  }
  return nullptr;
}

void SocketPool::Put(std::unique_ptr<Socket> socket) {
  const MutexLock lock(mu_);
  if (idle_.size() == kMaxIdleSockets) idle_.erase(idle_.begin());
  idle_.push_back({std::move(socket), Uptime() + max_idle_});
}

void SocketPool::CloseExpired() {
  const MutexLock lock(mu_);
  const absl::Duration now = Uptime();
  std::erase_if(idle_, [&](const Idle& idle) { return idle.expiry < now; });
}

}  // namespace stoa::hdfs
