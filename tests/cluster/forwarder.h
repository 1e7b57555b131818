#pragma once

#include <memory>
#include <string>

namespace stoa::test {

// A mapped port, as a container has: it passes connections to one free loopback
// port on to another.
class Forwarder {
 public:
  Forwarder();
  ~Forwarder();

  std::string host_and_port() const;
  // Before the one and after the other, it closes every connection.
  void ForwardTo(int port);
  void Unmap();

 private:
  class Impl;
  const std::unique_ptr<Impl> impl_;
};

}  // namespace stoa::test
