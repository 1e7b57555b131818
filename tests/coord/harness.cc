#include "tests/coord/harness.h"

#include <algorithm>
#include <atomic>

#include "absl/strings/str_cat.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {

std::unique_ptr<Coordinator> Connect(const std::string& address, Role role,
                                     absl::Duration session) {
  return Must(ConnectToZooKeeper({.address = address,
                                  .session_timeout = session,
                                  .connect_timeout = absl::Minutes(1),
                                  .role = role}));
}

Names LiveNames(const Coordinator& coordinator) {
  Names names;
  for (const LiveServer& server : coordinator.LiveServers()) {
    names.push_back(server.id.name);
  }
  return names;
}

bool HearsThat(Coordinator& coordinator,
               const std::function<bool()>& condition) {
  std::atomic<bool> heard = true;
  const auto subscription = coordinator.Subscribe([&] { heard = true; });
  return Eventually([&] { return heard.exchange(false) && condition(); },
                    absl::Minutes(1));
}

bool StopsAfterItsLease(Coordinator& master, const std::string& name,
                        const Membership& membership) {
  return HearsThat(master, [&] { return master.HasStopped(name); }) &&
         !membership.lease().Holds();
}

Server::Server(const std::string& address, const std::string& name,
               absl::Duration session)
    : coordinator(Connect(address, Role::kRegionServer, session)),
      membership(Must(coordinator->Join({name, name + ":1"}))) {}

Operator::Operator(const std::string& address)
    : znodes_(Must(zk::Session::Open(Must(zk::Address::Parse(address)),
                                     kLongSession, {[] {}, [] {}})),
              patience_) {
  EXPECT_TRUE(Eventually([&] { return znodes_.Sync().ok(); }));
}

Names Operator::List(const std::string& folder) {
  Names names = Must(znodes_.List(folder)).children;
  std::ranges::sort(names);
  return names;
}

void Operator::RemoveChildren(const std::string& folder) {
  for (const std::string& name : List(folder)) {
    STOA_EXPECT_OK(znodes_.Remove(absl::StrCat(folder, "/", name)));
  }
}

}  // namespace stoa::test
