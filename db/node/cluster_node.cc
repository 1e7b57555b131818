#include "db/node/cluster_node.h"

#include <unistd.h>

#include <atomic>
#include <climits>
#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/auth/gate.h"
#include "db/base/retry_pause.h"
#include "db/client/connect.h"
#include "db/client/meta_link.h"
#include "db/coord/zookeeper_coordinator.h"
#include "db/fs/folder_lock.h"
#include "db/fs/open_file_system.h"
#include "db/master/master.h"
#include "db/node/address.h"
#include "db/node/cluster_secrets.h"
#include "db/node/folder_format.h"
#include "db/node/login_switch.h"
#include "db/node/resources.h"
#include "db/node/root_user.h"
#include "db/regionserver/region_server.h"
#include "db/rpc/cluster_transport.h"
#include "db/rpc/server.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using Role = ZooKeeperOptions::Role;

constexpr absl::string_view kFileScheme = "file://";
constexpr absl::Duration kFirstRejoinPause = absl::Milliseconds(50);

absl::StatusOr<std::string> AdvertisedAddress(const std::string& advertise,
                                              const rpc::Endpoint& bound) {
  if (advertise.empty() && bound.host() != "0.0.0.0" && bound.host() != "::") {
    return bound.name();
  }
  std::string host = advertise;
  if (host.empty()) {
    char name[HOST_NAME_MAX + 1] = {};
    gethostname(name, HOST_NAME_MAX);
    host = name;
  }
  const bool has_port = absl::StrContains(host, ':') && host.back() != ']';
  const absl::StatusOr<rpc::Endpoint> endpoint = rpc::Endpoint::Parse(
      has_port ? host : absl::StrCat(host, ":", bound.port()));
  STOA_RETURN_IF_ERROR(WithContext(
      endpoint.status(), absl::StrCat("cannot advertise '", host, "'")));
  return endpoint->name();
}

// What masters and region servers both stand on.
struct Footing {
  absl::Status Prepare(const ClusterNodeOptions& options, Role role) {
    // Any port stands in for one that has yet to be picked.
    STOA_RETURN_IF_ERROR(
        AdvertisedAddress(options.advertise,
                          rpc::Endpoint::Tcp(options.bind.host(), 1))
            .status());
    RaiseDescriptorLimit();
    STOA_ASSIGN_OR_RETURN(
        fs, OpenFileSystem(options.root, {options.hadoop_conf_folder}));
    const std::string cannot_open = "cannot open " + options.root;
    STOA_RETURN_IF_ERROR(
        WithContext(CheckRootIsFreeFor(*fs, options.zookeeper), cannot_open));
    STOA_RETURN_IF_ERROR(WithContext(PrepareRoot(options), cannot_open));
    STOA_ASSIGN_OR_RETURN(const ClusterSecrets secrets,
                          ClusterSecrets::Of(*fs));
    STOA_ASSIGN_OR_RETURN(
        coordinator,
        ConnectToZooKeeper({.address = options.zookeeper,
                            .session_timeout = options.session_timeout,
                            .role = role,
                            .password = secrets.zookeeper_password}));
    // Otherwise one server on loopback would be an open door to all of them.
    if (options.protection.always_requires_login) {
      STOA_RETURN_IF_ERROR(SwitchLogins(*fs, /*on=*/true));
    }
    STOA_ASSIGN_OR_RETURN(logins, LoginSwitch::Watch(*fs));
    security = {options.protection, [this] { return logins->on(); },
                secrets.server_token};
    const bool tls = !options.protection.tls.empty();
    transport =
        rpc::DialCluster(coordinator, {.authorization = auth::ToAuthorization(
                                           {.token = secrets.server_token}),
                                       .tls = {.ca = options.protection.tls.ca},
                                       .tls_on_loopback = tls,
                                       .tls_elsewhere = tls});
    cluster_address = absl::StrCat(kClusterScheme, options.zookeeper);
    STOA_RETURN_IF_ERROR(CheckOneDatabase(*coordinator, database_id));
    return WithContext(SetRootUser(*fs, options.zookeeper), cannot_open);
  }

  absl::Status PrepareRoot(const ClusterNodeOptions& options) {
    const std::string& root = options.root;
    absl::Status format = CheckFolderFormat(*fs);
    if (absl::IsNotFound(format)) {
      // A mistyped root must not become a database beside the real one.
      STOA_RETURN_IF_ERROR(CheckZnodeIsUnused(options.zookeeper));
      format = fs->CreateFolder("");
    }
    STOA_RETURN_IF_ERROR(format);
    if (!absl::StartsWithIgnoreCase(root, "hdfs://")) {
      const std::string folder(root.substr(
          absl::StartsWithIgnoreCase(root, kFileScheme) ? kFileScheme.size()
                                                        : 0));
      STOA_ASSIGN_OR_RETURN(
          FolderLock shared,
          FolderLock::Acquire(folder, FolderLock::Mode::kShared));
      lock.emplace(std::move(shared));
    }
    STOA_RETURN_IF_ERROR(PrepareFolder(*fs, /*create=*/true));
    STOA_ASSIGN_OR_RETURN(database_id, DatabaseId(*fs));
    return absl::OkStatus();
  }

  // A server that shares the root has formatted it before it made the znode.
  absl::Status CheckZnodeIsUnused(const std::string& zookeeper) const {
    absl::Status found = ConnectToZooKeeper({.address = zookeeper}).status();
    if (absl::IsNotFound(found)) return absl::OkStatus();
    if (!found.ok() || CheckFolderFormat(*fs).ok()) return found;
    return absl::FailedPreconditionError(
        "there is no database there, and the znode belongs to a cluster with "
        "another root; check --root, or give a new cluster a new znode");
  }

  std::shared_ptr<FileSystem> fs;
  std::optional<FolderLock> lock;
  std::string database_id;
  std::unique_ptr<LoginSwitch> logins;
  rpc::Security security;
  std::shared_ptr<Coordinator> coordinator;
  std::shared_ptr<ClusterTransport> transport;
  std::string cluster_address;
};

class MasterNode final : public ClusterNode {
 public:
  absl::Status Start(const ClusterNodeOptions& options) {
    STOA_RETURN_IF_ERROR(footing_.Prepare(options, Role::kMaster));
    master_ = std::make_unique<Master>(
        Cluster{.fs = *footing_.fs,
                .coordinator = *footing_.coordinator,
                .meta_server = meta_link_,
                .host = [this](const ServerId& server) -> RegionHost& {
                  return footing_.transport->Host(server.address);
                },
                .database_id = footing_.database_id});
    STOA_ASSIGN_OR_RETURN(
        rpc_, rpc::Server::Start(footing_.transport, {options.bind},
                                 {.cluster = footing_.cluster_address,
                                  .regions = &NoServer(),
                                  .master = master_.get()},
                                 footing_.security));
    STOA_ASSIGN_OR_RETURN(const std::string address,
                          AdvertisedAddress(options.advertise, endpoint()));
    return master_->Start(address);
  }

  const rpc::Endpoint& endpoint() const override {
    return rpc_->endpoints().front();
  }
  Database database() const override { return Connect(footing_.transport); }
  bool logins_are_on() const override { return footing_.logins->on(); }
  absl::Status CheckReady() const override { return absl::OkStatus(); }
  void Tend() override {}

  absl::Status Stop() override {
    rpc_->Drain();
    meta_link_.StopRetrying();
    master_->Stop();
    return absl::OkStatus();
  }

 private:
  Footing footing_;
  MetaLink meta_link_{
      [this]() -> DataService& { return footing_.transport->MetaServer(); }};
  std::unique_ptr<Master> master_;
  std::unique_ptr<rpc::Server> rpc_;
};

class RegionServerNode final : public ClusterNode {
 public:
  explicit RegionServerNode(ClusterNodeOptions options)
      : options_(std::move(options)) {}

  absl::Status Start() {
    STOA_RETURN_IF_ERROR(CheckMemorySetting(options_.memory_bytes));
    STOA_RETURN_IF_ERROR(footing_.Prepare(options_, Role::kRegionServer));
    // The master may take the new log folder for a leftover.
    return StartRun().ok() ? absl::OkStatus() : StartRun();
  }

  const rpc::Endpoint& endpoint() const override { return options_.bind; }
  Database database() const override { return Connect(footing_.transport); }
  bool logins_are_on() const override { return footing_.logins->on(); }
  absl::Status CheckReady() const override {
    return joined_ ? absl::OkStatus()
                   : absl::UnavailableError("it has to join the cluster again");
  }

  void Tend() override {
    if (server_ != nullptr) {
      const absl::Status unfit = server_->CheckFitToServe();
      if (unfit.ok()) return;
      Log(LogLevel::kWarning, "The server starts afresh, because %s",
          unfit.message());
      EndRun().IgnoreError();
    }
    if (!rejoin_pause_.IsOver()) return;
    const absl::Status status = StartRun();
    rejoin_pause_.Record(status.ok(), kFirstRejoinPause);
    if (!status.ok()) {
      Log(LogLevel::kWarning, "Cannot rejoin yet: %s", status.message());
    }
  }

  absl::Status Stop() override {
    if (server_ == nullptr) return absl::OkStatus();
    server_->Drain();
    return WithContext(
        EndRun(), "not every region was closed, so the log will be replayed");
  }

 private:
  absl::Status StartRun() {
    STOA_RETURN_IF_ERROR(
        CheckOneDatabase(*footing_.coordinator, footing_.database_id));
    STOA_ASSIGN_OR_RETURN(
        std::unique_ptr<RegionServer> server,
        RegionServer::Start(
            {.fs = *footing_.fs,
             .clock = SystemClock(),
             .coordinator = *footing_.coordinator,
             .peers = footing_.transport.get(),
             .memory_bytes = MemoryFor(options_.memory_bytes),
             .database_id = footing_.database_id,
             .random = absl::Uniform<uint64_t>(absl::BitGen())}));
    STOA_ASSIGN_OR_RETURN(
        std::unique_ptr<rpc::Server> rpc,
        rpc::Server::Start(footing_.transport, {options_.bind},
                           {.cluster = footing_.cluster_address,
                            .regions = &server->data(),
                            .host = server.get()},
                           footing_.security));
    options_.bind = rpc->endpoints().front();
    STOA_ASSIGN_OR_RETURN(const std::string address,
                          AdvertisedAddress(options_.advertise, options_.bind));
    STOA_RETURN_IF_ERROR(server->Join(address));
    server_ = std::move(server);
    rpc_ = std::move(rpc);
    joined_ = true;
    return absl::OkStatus();
  }

  // It listens to the last, because other servers may need its meta to close.
  absl::Status EndRun() {
    joined_ = false;
    absl::Status status = server_->Stop();
    rpc_.reset();
    server_.reset();
    return status;
  }

  ClusterNodeOptions options_;
  Footing footing_;
  RetryPause rejoin_pause_;
  std::atomic<bool> joined_ = false;
  std::unique_ptr<RegionServer> server_;
  std::unique_ptr<rpc::Server> rpc_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ClusterNode>> ClusterNode::StartMaster(
    const ClusterNodeOptions& options) {
  auto node = std::make_unique<MasterNode>();
  STOA_RETURN_IF_ERROR(node->Start(options));
  return node;
}

absl::StatusOr<std::unique_ptr<ClusterNode>> ClusterNode::StartRegionServer(
    const ClusterNodeOptions& options) {
  auto node = std::make_unique<RegionServerNode>(options);
  STOA_RETURN_IF_ERROR(node->Start());
  return node;
}

}  // namespace stoa
