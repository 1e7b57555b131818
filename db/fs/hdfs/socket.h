#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"

namespace stoa::hdfs {

struct Address {
  std::string host;
  uint16_t port = 0;

  std::string ToString() const { return absl::StrCat(host, ":", port); }
  bool operator==(const Address&) const = default;
};

// Asked after each second for which a peer has kept us waiting. An error ends
// the wait.
using Patience = std::function<absl::Status(absl::Duration waited)>;

Patience WaitUpTo(absl::Duration limit);

// A TCP connection whose waits are bounded. For one thread at a time. Errors
// are UNAVAILABLE, and the connection is of no use after one.
class Socket {
 public:
  // `limit` also bounds each later wait, until set_patience.
  static absl::StatusOr<std::unique_ptr<Socket>> Connect(const Address& address,
                                                         absl::Duration limit);
  ~Socket();

  const Address& address() const { return address_; }
  void set_patience(Patience patience) { patience_ = std::move(patience); }

  absl::Status Write(absl::string_view head, absl::string_view body = {});
  // Exactly `count` bytes, valid until the next read.
  absl::StatusOr<absl::string_view> Read(size_t count);
  // Whether there are bytes to read, or the peer has hung up. Never waits.
  bool HasInput();
  // Says that nothing more will be sent, and waits for the peer to react.
  absl::Status HangUp();

 private:
  struct Stream;  // Keeps Asio out of this header.

  Socket(Address address, std::unique_ptr<Stream> stream, Patience patience);
  bool Poll(int16_t events, absl::Duration limit);
  absl::Status Await(int16_t events);

  const Address address_;
  const std::unique_ptr<Stream> stream_;
  Patience patience_;
  std::vector<char> buffer_;
  size_t begin_ = 0;  // The unread part of the buffer.
  size_t end_ = 0;
};

// A bounded number of idle connections. Thread-safe.
class SocketPool {
 public:
  explicit SocketPool(absl::Duration max_idle) : max_idle_(max_idle) {}

  // Null if there is none. The peer may yet have closed it.
  std::unique_ptr<Socket> Take(const Address& address) ABSL_LOCKS_EXCLUDED(mu_);
  void Put(std::unique_ptr<Socket> socket) ABSL_LOCKS_EXCLUDED(mu_);
  void CloseExpired() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Idle {
    std::unique_ptr<Socket> socket;
    absl::Duration expiry;
  };

  const absl::Duration max_idle_;
  Mutex mu_;
  std::vector<Idle> idle_ ABSL_GUARDED_BY(mu_);  // Oldest first.
};

}  // namespace stoa::hdfs
