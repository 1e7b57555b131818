#include "tests/cluster/forwarder.h"

#include <array>
#include <asio.hpp>
#include <atomic>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"

namespace stoa::test {
namespace {

using asio::ip::tcp;
using Socket = std::shared_ptr<tcp::socket>;

tcp::endpoint Loopback(int port) {
  return {asio::ip::address_v4::loopback(), static_cast<uint16_t>(port)};
}

}  // namespace

class Forwarder::Impl {
 public:
  ~Impl() {
    context_.stop();
    thread_.join();
  }

  int port() const { return port_; }
  void set_target(int port) { target_ = port; }

 private:
  void Accept() {
    acceptor_.async_accept([this](asio::error_code error, tcp::socket client) {
      if (!error && target_ != 0) {
        Forward(std::make_shared<tcp::socket>(std::move(client)));
      }
      Accept();
    });
  }

  void Forward(const Socket& client) {
    const auto server = std::make_shared<tcp::socket>(context_);
    server->async_connect(Loopback(target_), [=, this](asio::error_code error) {
      if (error) return;
      for (const Socket& end : {client, server}) {
        end->set_option(tcp::no_delay(true));
      }
      Copy(client, server);
      Copy(server, client);
    });
  }

  void Copy(const Socket& from, const Socket& to) {
    const auto bytes = std::make_shared<std::array<char, 16 << 10>>();
    const auto go_on = [this, from, to, bytes](asio::error_code error, size_t) {
      if (!error && target_ != 0) return Copy(from, to);
      from->close();
      to->close();
    };
    from->async_read_some(
        asio::buffer(*bytes), [=, this](asio::error_code error, size_t count) {
          if (error || target_ == 0) return go_on(error, 0);
          asio::async_write(*to, asio::buffer(*bytes, count), go_on);
        });
  }

  asio::io_context context_;
  tcp::acceptor acceptor_{context_, Loopback(0)};
  const int port_ = acceptor_.local_endpoint().port();
  std::atomic<int> target_ = 0;
  std::thread thread_{[this] {
    Accept();
    context_.run();
  }};
};

Forwarder::Forwarder() : impl_(std::make_unique<Impl>()) {}
Forwarder::~Forwarder() = default;

std::string Forwarder::host_and_port() const {
  return absl::StrCat("127.0.0.1:", impl_->port());
}

void Forwarder::ForwardTo(int port) { impl_->set_target(port); }
void Forwarder::Unmap() { impl_->set_target(0); }

}  // namespace stoa::test
