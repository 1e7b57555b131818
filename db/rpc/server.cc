#include "db/rpc/server.h"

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
#include "db/rpc/control_service.h"
#include "db/rpc/doorman.h"
#include "db/rpc/health_service.h"
#include "db/rpc/poller.h"
#include "db/rpc/secure_grpc.h"
#include "db/rpc/server_stream.h"
#include "db/rpc/table_service.h"
#include "stoa/status.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {
namespace {

constexpr absl::Duration kDrainTime = absl::Seconds(1);

// Pollers take turns at one epoll set, so one too many costs a wake-up for each
// message. The other cores are for the log, flushes and compactions.
unsigned PollerCount() {
  return std::max(1U, std::thread::hardware_concurrency() / 2);
}

// Its streams write messages that are serialized already.
class RegionsService final : public v1::Regions::AsyncService {
 public:
  void Await(ServerStream& stream, Poller& poller, Continuation next) {
    constexpr int kExchange = 0;  // The service's only method.
    auto* queue = static_cast<grpc::ServerCompletionQueue*>(&poller.queue());
    RequestAsyncBidiStreaming(kExchange, &stream.context(), &stream.rpc(),
                              queue, queue, Then(std::move(next)));
  }
};

class GrpcServer final : public Server {
 public:
  GrpcServer(std::shared_ptr<Transport> node, std::vector<Endpoint> endpoints,
             ClusterRole role, Security security)
      : node_(std::move(node)),
        endpoints_(std::move(endpoints)),
        role_(std::move(role)),
        security_(std::move(security)) {}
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
  void Admit(std::shared_ptr<ServerStream> stream, Poller& poller);
  void Forget(uint64_t stream) ABSL_LOCKS_EXCLUDED(mu_);

  const std::shared_ptr<Transport> node_;
  std::vector<Endpoint> endpoints_;
  const ClusterRole role_;
  const Security security_;
  const std::function<absl::StatusOr<bool>()> requires_login_ =
      [this]() -> absl::StatusOr<bool> {
    if (security_.protection.always_requires_login) return true;
    return security_.logins_are_on();
  };
  const Database database_ = Connect(node_);
  std::vector<std::unique_ptr<Poller>> pollers_;
  Doorman doorman_{database_, {requires_login_, security_.server_token}};
  const std::unique_ptr<grpc::Service> control_ = NewControlService(
      role_, role_.master != nullptr ? *role_.master : node_->admin(), doorman_,
      requires_login_);
  const std::unique_ptr<grpc::Service> tables_ =
      NewTableService(database_, doorman_);
  std::unique_ptr<grpc::Service> health_;
  RegionsService regions_;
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
  ConfigureServer(builder);
  builder.SetMaxReceiveMessageSize(kMessageBytes);
  std::vector<int> ports(endpoints_.size());
  for (size_t i = 0; i < endpoints_.size(); ++i) {
    STOA_RETURN_IF_ERROR(endpoints_[i].CheckCanListen());
    builder.AddListeningPort(
        endpoints_[i].Uri(),
        ServerCredentials(endpoints_[i].is_tcp() ? security_.protection.tls
                                                 : auth::TlsText()),
        &ports[i]);
  }
  health_ = AddHealthService(builder);
  builder.RegisterService(control_.get());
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
  regions_.Await(bound, poller,
                 [this, stream = std::move(stream), &poller](bool ok) {
                   if (!ok) return;
                   AwaitStream();
                   Admit(stream, poller);
                 });
}

void GrpcServer::Admit(std::shared_ptr<ServerStream> stream, Poller& poller) {
  const grpc::ServerContext& context = stream->context();
  doorman_.Issue(context, [stream = std::move(stream),
                           &poller](Doorman::TicketOr ticket) mutable {
    poller.Post([stream = std::move(stream), ticket = std::move(ticket)] {
      stream->Start(ticket);
    });
  });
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
    ClusterRole role, Security security) {
  STOA_CHECK(!endpoints.empty());
  auto server =
      std::make_unique<GrpcServer>(std::move(node), std::move(endpoints),
                                   std::move(role), std::move(security));
  STOA_RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace stoa::rpc
