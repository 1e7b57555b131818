#include "db/rpc/remote_transport.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/base/clock.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/lane.h"
#include "db/rpc/poller.h"
#include "stoa/status.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {
namespace {

constexpr int64_t kLargeWriteBytes = 64 << 10;
constexpr absl::Duration kHelloPause = absl::Milliseconds(20);
constexpr absl::Duration kLeastHelloTime = absl::Seconds(1);

std::shared_ptr<grpc::Channel> NewChannel(const Endpoint& server,
                                          const DialOptions& options) {
  const auto keepalive_ms =
      static_cast<int>(absl::ToInt64Milliseconds(options.keepalive));
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMessageBytes);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A shared connection would bring another channel's backoff with it.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 250);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // Despite its name, this is how long one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, keepalive_ms);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, keepalive_ms);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, keepalive_ms);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(
      server.Uri(), grpc::InsecureChannelCredentials(), arguments);
}

bool IsLarge(const WriteRequest& write) {
  int64_t bytes = 0;
  for (const RowMutation& row : write.rows) bytes += row.ByteSize();
  return bytes > kLargeWriteBytes;
}

class RemoteTransport final : public Transport, public DataService {
 public:
  RemoteTransport(Endpoint server, const DialOptions& options)
      : server_(std::move(server)),
        connect_timeout_(options.connect_timeout),
        channel_(NewChannel(server_, options)) {}

  ~RemoteTransport() override {
    for (Lane* lane : {&small_calls_, &large_writes_, &scans_}) lane->Close();
    poller_.reset();
  }

  DataService& MetaServer() override { return *this; }
  DataService& Server(absl::string_view /*address*/) override { return *this; }
  Admin& admin() override { return *admin_; }
  bool CanLoseReplies() const override { return true; }

  void Submit(Call& call) override { LaneFor(call.request).Submit(call); }

  absl::Status Hello(absl::Duration limit);

 private:
  Lane& LaneFor(const Request& request) {
    if (std::holds_alternative<ScanRequest>(request)) return scans_;
    const auto* write = std::get_if<WriteRequest>(&request);
    return write != nullptr && IsLarge(*write) ? large_writes_ : small_calls_;
  }

  absl::Status AwaitServer();
  absl::StatusOr<v1::AdminReply> Administer(const v1::AdminRequest& request);

  const Endpoint server_;
  const absl::Duration connect_timeout_;
  const std::shared_ptr<grpc::Channel> channel_;
  v1::Control::Stub control_{channel_};
  std::unique_ptr<Poller> poller_ = std::make_unique<Poller>(
      "stoa-client", std::make_unique<grpc::CompletionQueue>());
  Lane small_calls_{server_.name(), channel_, poller_->queue()};
  Lane large_writes_{server_.name(), channel_, poller_->queue()};
  Lane scans_{server_.name(), channel_, poller_->queue()};
  const std::unique_ptr<Admin> admin_ = NewRemoteAdmin(
      [this](const v1::AdminRequest& request) { return Administer(request); });
};

absl::Status RemoteTransport::Hello(absl::Duration limit) {
  grpc::ClientContext context;
  context.set_deadline(
      absl::ToChronoTime(absl::Now() + std::max(limit, kLeastHelloTime)));
  v1::HelloReply reply;
  const grpc::Status status = control_.Hello(&context, {}, &reply);
  if (status.ok()) return absl::OkStatus();
  if (status.error_code() == grpc::StatusCode::UNIMPLEMENTED) {
    return absl::FailedPreconditionError(absl::StrCat(
        "what answers at ", server_.name(), " is not a Stoa server"));
  }
  return absl::UnavailableError(absl::StrCat("no Stoa server answers at ",
                                             server_.name(), ": ",
                                             status.error_message()));
}

// Asks again and again, as gRPC's own waiting would not say why it failed.
absl::Status RemoteTransport::AwaitServer() {
  const absl::Duration deadline = Uptime() + connect_timeout_;
  while (true) {
    absl::Status status = Hello(deadline - Uptime());
    if (!absl::IsUnavailable(status) || Uptime() >= deadline) return status;
    absl::SleepFor(kHelloPause);
  }
}

absl::StatusOr<v1::AdminReply> RemoteTransport::Administer(
    const v1::AdminRequest& request) {
  if (request.ByteSizeLong() > limits::kRequestBytes) {
    return RequestTooLarge(static_cast<int64_t>(request.ByteSizeLong()));
  }
  // Without this, a server that is down would look like a call cut off.
  STOA_RETURN_IF_ERROR(AwaitServer());
  grpc::ClientContext context;
  v1::AdminReply reply;
  const grpc::Status status = control_.Administer(&context, request, &reply);
  if (status.ok()) return reply;
  const std::string cause = absl::StrCat(
      "the call to ", server_.name(), " was cut off: ", status.error_message());
  return IsReadOnly(request)
             ? absl::UnavailableError(cause)
             : absl::DeadlineExceededError("the outcome is unknown: " + cause);
}

}  // namespace

absl::StatusOr<std::shared_ptr<Transport>> Dial(const Endpoint& server,
                                                const DialOptions& options) {
  auto transport = std::make_shared<RemoteTransport>(server, options);
  STOA_RETURN_IF_ERROR(transport->Hello(options.connect_timeout));
  return transport;
}

}  // namespace stoa::rpc
