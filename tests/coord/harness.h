#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "db/coord/zookeeper/session.h"
#include "db/coord/zookeeper_coordinator.h"

namespace stoa::test {

using Role = ZooKeeperOptions::Role;
using Names = std::vector<std::string>;

// For a session that must outlive a busy machine, and for one that is to
// expire.
inline constexpr absl::Duration kLongSession = absl::Seconds(30);
inline constexpr absl::Duration kShortSession = absl::Seconds(3);

std::unique_ptr<Coordinator> Connect(const std::string& address, Role role,
                                     absl::Duration session = kLongSession);

Names LiveNames(const Coordinator& coordinator);

// Looks at `condition` now and after each notification, and at no other time.
[[nodiscard]] bool HearsThat(Coordinator& coordinator,
                             const std::function<bool()>& condition);

// Waits for HasStopped, and fails if the lease holds by then.
[[nodiscard]] bool StopsAfterItsLease(Coordinator& master,
                                      const std::string& name,
                                      const Membership& membership);

// A server with a coordinator of its own, at the address NAME:1.
struct Server {
  Server(const std::string& address, const std::string& name,
         absl::Duration session = kLongSession);

  std::unique_ptr<Coordinator> coordinator;
  std::unique_ptr<Membership> membership;
};

// Someone at ZooKeeper's own command line.
class Operator {
 public:
  explicit Operator(const std::string& address);

  zk::Znodes* operator->() { return &znodes_; }
  Names List(const std::string& folder);
  void RemoveChildren(const std::string& folder);

 private:
  zk::Patience patience_;
  zk::Znodes znodes_;
};

}  // namespace stoa::test
