#pragma once

#include <string>
#include <vector>

namespace stoa {

// One run of a region server.
struct ServerId {
  std::string name;     // Never used again. Empty stands for no server.
  std::string address;  // For Transport::Server.

  bool operator==(const ServerId&) const = default;
};

// Knows which region servers are alive. Thread-safe.
class Coordinator {
 public:
  virtual ~Coordinator() = default;

  // The server's log folder must exist by then.
  virtual void Register(const ServerId& server) = 0;
  // A server that is missing here has stopped serving for good.
  virtual std::vector<ServerId> LiveServers() const = 0;
};

}  // namespace stoa
