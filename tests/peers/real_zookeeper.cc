#include "tests/peers/real_zookeeper.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

bool Leads(const PeerServer& server) {
  const std::string role = server.Role();
  return role == "leader" || role == "standalone";
}

}  // namespace

RealZooKeeper::RealZooKeeper(int servers)
    : quorum_(SetUpPeer({"zookeeper", folder_.path(), "--servers",
                         absl::StrCat(servers)})
                  .at("zookeeper")) {
  for (int i = 0; i < servers; ++i) {
    servers_.emplace_back("zookeeper", folder_ / absl::StrCat("zookeeper", i));
  }
  StartAll();
}

int RealZooKeeper::Leader() {
  auto leader = servers_.end();
  if (!Eventually([&] {
        leader = std::ranges::find_if(servers_, Leads);
        return leader != servers_.end();
      })) {
    throw std::runtime_error("ZooKeeper has no leader");
  }
  return static_cast<int>(leader - servers_.begin());
}

void RealZooKeeper::Kill(int server) { servers_.at(server).Kill(); }

void RealZooKeeper::Pause(int server) { servers_.at(server).Pause(); }

void RealZooKeeper::Start(int server) {
  servers_.at(server).Launch();
  AwaitService();
}

void RealZooKeeper::Resume(int server) {
  servers_.at(server).Resume();
  AwaitService();
}

void RealZooKeeper::Wipe() {
  for (PeerServer& server : servers_) {
    server.Kill();
    std::filesystem::remove_all(server.folder() + "/zookeeper-data");
  }
  StartAll();
}

void RealZooKeeper::StartAll() {
  for (PeerServer& server : servers_) server.Launch();
  AwaitService();
}

void RealZooKeeper::AwaitService() {
  const auto awake = std::ranges::count_if(servers_, &PeerServer::awake);
  if (2 * awake <= std::ssize(servers_)) return;
  for (PeerServer& server : servers_) {
    if (server.awake()) server.AwaitReady();
  }
  // A leader that was paused believes for a moment that it still leads.
  if (!Eventually([&] {
        return std::ranges::count_if(servers_, Leads) == 1 &&
               std::ranges::count(servers_, "", &PeerServer::Role) ==
                   std::ssize(servers_) - awake;
      })) {
    throw std::runtime_error("ZooKeeper does not serve");
  }
}

}  // namespace stoa::test
