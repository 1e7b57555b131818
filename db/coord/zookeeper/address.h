#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::zk {

// An ensemble, and the znode under which one cluster lives.
struct Address {
  struct Host {
    std::string name;
    int port = 2181;
  };

  static absl::StatusOr<Address> Parse(absl::string_view text);

  // "h1:2181,h2:2181", for messages.
  std::string Quorum() const;
  // Each "IP:PORT" of the hosts that resolve. Fails if none does.
  absl::StatusOr<std::vector<std::string>> Resolve() const;

  std::vector<Host> hosts;
  std::string base = "/stoa";
  std::string password;  // As in ZooKeeperOptions.
};

}  // namespace stoa::zk
