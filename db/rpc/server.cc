#include "db/rpc/server.h"

#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/base/check.h"
#include "db/base/mutex.h"
#include "db/client/connect.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/host_calls.h"
#include "db/rpc/poller.h"
#include "db/rpc/server_stream.h"
#include "db/rpc/table_service.h"
#include "stoa/status.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {
namespace {

constexpr absl::Duration kDrainTime = absl::Seconds(1);
// For admin and Tables calls. Further ones are RESOURCE_EXHAUSTED.
constexpr int kBlockingThreads = 512;
constexpr int kKeepaliveMs = 60'000;

// Pollers take turns at one epoll set, so one too many costs a wake-up for each
// message. The other cores are for the log, flushes and compactions.
unsigned PollerCount() {
  return std::max(1U, std::thread::hardware_concurrency() / 2);
}

class ControlService final : public v1::Control::Service {
 public:
  ControlService(const ClusterRole& role, Admin& admin)
      : role_(role), admin_(role.master != nullptr ? *role.master : admin) {}

  grpc::Status Hello(grpc::ServerContext* /*context*/,
                     const v1::HelloRequest* /*request*/,
                     v1::HelloReply* reply) override {
    reply->set_version(std::string(Version()));
    reply->set_cluster(role_.cluster);
    return grpc::Status::OK;
  }
  grpc::Status Administer(grpc::ServerContext* /*context*/,
                          const v1::AdminRequest* request,
                          v1::AdminReply* reply) override {
    *reply = RunAdminRequest(*request, admin_);
    return grpc::Status::OK;
  }
  grpc::Status Direct(grpc::ServerContext* /*context*/,
                      const v1::HostRequest* request,
                      v1::HostReply* reply) override {
    if (role_.host == nullptr) {
      return {grpc::StatusCode::UNIMPLEMENTED,
              "this is no region server of a cluster"};
    }
    *reply = RunHostRequest(*request, *role_.host);
    return grpc::Status::OK;
  }

 private:
  const ClusterRole& role_;
  Admin& admin_;
};

void Configure(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMessageBytes);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(kBlockingThreads));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

class GrpcServer final : public Server {
 public:
  GrpcServer(std::shared_ptr<Transport> node, std::vector<Endpoint> endpoints,
             ClusterRole role)
      : node_(std::move(node)),
        endpoints_(std::move(endpoints)),
        role_(std::move(role)) {}
  ~GrpcServer() override;

  absl::Status Listen();
  const std::vector<Endpoint>& endpoints() const override { return endpoints_; }
  void Drain() override ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct LiveStream {
    std::weak_ptr<ServerStream> stream;
    Poller* poller;
  };

  void AwaitStream() ABSL_LOCKS_EXCLUDED(mu_);
  void Forget(uint64_t stream) ABSL_LOCKS_EXCLUDED(mu_);

  const std::shared_ptr<Transport> node_;
  std::vector<Endpoint> endpoints_;
  const ClusterRole role_;
  ControlService control_{role_, node_->admin()};
  const std::unique_ptr<grpc::Service> tables_ =
      NewTableService(Connect(node_));
  v1::Regions::AsyncService regions_;
  std::vector<std::unique_ptr<Poller>> pollers_;
  std::unique_ptr<grpc::Server> server_;
  std::future<void> shutdown_;

  Mutex mu_;
  CondVar stream_gone_;
  bool draining_ ABSL_GUARDED_BY(mu_) = false;
  uint64_t next_stream_ ABSL_GUARDED_BY(mu_) = 0;
  absl::flat_hash_map<uint64_t, LiveStream> streams_ ABSL_GUARDED_BY(mu_);
};

absl::Status GrpcServer::Listen() {
  grpc::ServerBuilder builder;
  Configure(builder);
  std::vector<int> ports(endpoints_.size());
  for (size_t i = 0; i < endpoints_.size(); ++i) {
    STOA_RETURN_IF_ERROR(endpoints_[i].CheckCanListen());
    builder.AddListeningPort(endpoints_[i].Uri(),
                             grpc::InsecureServerCredentials(), &ports[i]);
  }
  builder.RegisterService(&control_);
  builder.RegisterService(tables_.get());
  builder.RegisterService(&regions_);
  std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(
      PollerCount());
  for (auto& queue : queues) queue = builder.AddCompletionQueue();
  server_ = builder.BuildAndStart();
  for (auto& queue : queues) {
    pollers_.push_back(std::make_unique<Poller>("stoa-rpc", std::move(queue)));
  }
  if (server_ == nullptr) {
    const auto failed = std::find(ports.begin(), ports.end() - 1, 0);
    return absl::UnavailableError("cannot listen on " +
                                  endpoints_[failed - ports.begin()].name());
  }
  for (size_t i = 0; i < endpoints_.size(); ++i) {
    Endpoint& endpoint = endpoints_[i];
    STOA_RETURN_IF_ERROR(endpoint.MakePrivate());
    if (endpoint.is_tcp()) endpoint = Endpoint::Tcp(endpoint.host(), ports[i]);
  }
  AwaitStream();
  return absl::OkStatus();
}

// Streams go to the pollers in turn.
void GrpcServer::AwaitStream() {
  const MutexLock lock(mu_);
  if (draining_) return;
  const uint64_t id = next_stream_++;
  Poller& poller = *pollers_[id % pollers_.size()];
  DataService& regions =
      role_.regions != nullptr ? *role_.regions : node_->MetaServer();
  std::shared_ptr<ServerStream> stream(new ServerStream(regions),
                                       [this, id](ServerStream* unused) {
                                         delete unused;
                                         Forget(id);
                                       });
  streams_[id] = {stream, &poller};
  ServerStream& bound = *stream;
  auto* queue = static_cast<grpc::ServerCompletionQueue*>(&poller.queue());
  regions_.RequestExchange(&bound.context(), &bound.rpc(), queue, queue,
                           Then([this, stream = std::move(stream)](bool ok) {
                             if (!ok) return;
                             AwaitStream();
                             stream->Start();
                           }));
}

void GrpcServer::Forget(uint64_t stream) {
  const MutexLock lock(mu_);
  streams_.erase(stream);
  stream_gone_.NotifyAll();
}

void GrpcServer::Drain() {
  {
    const MutexLock lock(mu_);
    if (std::exchange(draining_, true) || server_ == nullptr) return;
    for (const auto& [id, live] : streams_) {
      live.poller->Post([weak = live.stream] {
        if (const auto stream = weak.lock()) stream->Stop();
      });
    }
  }
  // Shutdown hangs up at the deadline, but then waits for blocking calls.
  const auto deadline = absl::ToChronoTime(absl::Now() + kDrainTime);
  shutdown_ = std::async(std::launch::async,
                         [this, deadline] { server_->Shutdown(deadline); });
  shutdown_.wait_until(deadline);
}

GrpcServer::~GrpcServer() {
  Drain();
  if (shutdown_.valid()) shutdown_.wait();
  const MutexLock lock(mu_);
  while (!streams_.empty()) stream_gone_.Wait(mu_);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(
    std::shared_ptr<Transport> node, std::vector<Endpoint> endpoints,
    ClusterRole role) {
  STOA_CHECK(!endpoints.empty());
  auto server = std::make_unique<GrpcServer>(
      std::move(node), std::move(endpoints), std::move(role));
  STOA_RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace stoa::rpc
