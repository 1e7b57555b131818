#include "db/rpc/cluster_transport.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/periodic_task.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/connection.h"
#include "db/rpc/host_calls.h"
#include "db/rpc/poller.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

// Changes are announced; this only bounds the wait if one is missed.
constexpr absl::Duration kRefreshPeriod = absl::Seconds(10);

class RemoteCluster final : public ClusterTransport {
 public:
  RemoteCluster(std::shared_ptr<Coordinator> coordinator,
                const DialOptions& options)
      : coordinator_(std::move(coordinator)), options_(options) {}

  ~RemoteCluster() override {
    subscription_.reset();
    refresher_.Stop();
    for (Peer* peer : AllPeers()) peer->connection.Close();
    poller_.reset();
  }

  DataService& MetaServer() override {
    const std::string address = coordinator_->MetaAddress();
    return address.empty() ? NoServer() : Server(address);
  }
  DataService& Server(absl::string_view address) override {
    return Find(address).connection;
  }
  RegionHost& Host(absl::string_view address) override {
    Peer& peer = Find(address);
    Refresh();  // The master may have heard of the server first.
    return peer.host;
  }
  Admin& admin() override { return *admin_; }
  bool CanLoseReplies() const override { return true; }
  absl::StatusOr<bool> RequiresLogin() override {
    absl::StatusOr<bool> answer =
        absl::UnavailableError("no region server is running");
    for (const LiveServer& server : coordinator_->LiveServers()) {
      answer = Find(server.id.address).connection.RequiresLogin();
      if (answer.ok()) break;
    }
    return answer;
  }

 private:
  struct Peer {
    Peer(Endpoint endpoint, const DialOptions& options, Poller& poller)
        : connection(std::move(endpoint), options, poller.queue()) {}

    Connection connection;
    RemoteHost host{[this](const v1::HostRequest& request) {
      return connection.Direct(request);
    }};
  };

  Peer& Find(absl::string_view address) ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    std::unique_ptr<Peer>& peer = peers_[std::string(address)];
    if (peer == nullptr) {
      // One that cannot be read is in no list of live servers either.
      peer = std::make_unique<Peer>(
          Endpoint::Parse(address).value_or(Endpoint::Tcp("", 0)), options_,
          *poller_);
      RefreshLocked();
    }
    return *peer;
  }

  std::vector<Peer*> AllPeers() ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    std::vector<Peer*> peers;
    peers.reserve(peers_.size());
    for (const auto& [address, peer] : peers_) peers.push_back(peer.get());
    return peers;
  }

  void Refresh() ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    RefreshLocked();
  }

  // A paused server keeps its connections open, so only the coordinator can say
  // that its calls will not be answered.
  void RefreshLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
    std::set<std::string> present = {coordinator_->MasterAddress()};
    for (LiveServer& server : coordinator_->LiveServers()) {
      present.insert(std::move(server.id.address));
    }
    for (const auto& [address, peer] : peers_) {
      peer->connection.Refuse(
          present.contains(address)
              ? absl::OkStatus()
              : absl::UnavailableError(absl::StrCat("the server at ", address,
                                                    " has left the cluster")));
    }
  }

  absl::StatusOr<Connection*> FindMaster() {
    const std::string address = coordinator_->MasterAddress();
    if (address.empty()) return absl::UnavailableError("no master is active");
    return &Find(address).connection;
  }

  const std::shared_ptr<Coordinator> coordinator_;
  const DialOptions options_;
  std::unique_ptr<Poller> poller_ = std::make_unique<Poller>(
      "stoa-client", std::make_unique<grpc::CompletionQueue>());
  const std::unique_ptr<Admin> admin_ =
      NewRemoteAdmin([this](const v1::AdminRequest& request) {
        return Connection::Administer(request, options_.connect_timeout,
                                      [this] { return FindMaster(); });
      });

  Mutex mu_;
  // Routes point at these, so none is ever removed.
  std::map<std::string, std::unique_ptr<Peer>> peers_ ABSL_GUARDED_BY(mu_);

  PeriodicTask refresher_{"stoa-servers", kRefreshPeriod,
                          [this] { Refresh(); }};
  std::unique_ptr<Subscription> subscription_ =
      coordinator_->Subscribe([this] { refresher_.Wake(); });
};

}  // namespace

std::shared_ptr<ClusterTransport> DialCluster(
    std::shared_ptr<Coordinator> coordinator, const DialOptions& options) {
  return std::make_shared<RemoteCluster>(std::move(coordinator), options);
}

}  // namespace stoa::rpc
