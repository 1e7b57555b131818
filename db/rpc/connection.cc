#include "db/rpc/connection.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/base/clock.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/client_login.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

constexpr int64_t kLargeWriteBytes = 64 << 10;
constexpr absl::Duration kHelloPause = absl::Milliseconds(20);
constexpr absl::Duration kLeastHelloTime = absl::Seconds(1);
// A report waits for nothing, and those who want one have others to ask.
constexpr absl::Duration kReportTime = absl::Seconds(5);

bool UsesTls(const Endpoint& server, const DialOptions& options) {
  return server.IsLoopback() ? options.tls_on_loopback : options.tls_elsewhere;
}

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
  const auth::TlsText& tls = options.tls;
  return grpc::CreateCustomChannel(
      server.Uri(),
      UsesTls(server, options)
          ? grpc::SslCredentials({tls.ca, tls.key, tls.certificate})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

bool IsLarge(const WriteRequest& write) {
  int64_t bytes = 0;
  for (const RowMutation& row : write.rows) bytes += row.ByteSize();
  return bytes > kLargeWriteBytes;
}

}  // namespace

Connection::Connection(Endpoint server, const DialOptions& options,
                       grpc::CompletionQueue& queue)
    : server_(std::move(server)),
      authorization_(options.authorization),
      uses_tls_(UsesTls(server_, options)),
      channel_(NewChannel(server_, options)),
      small_calls_(server_.name(), authorization_, channel_, queue),
      large_writes_(server_.name(), authorization_, channel_, queue),
      scans_(server_.name(), authorization_, channel_, queue),
      follows_(server_.name(), authorization_, channel_, queue),
      meta_calls_(server_.name(), authorization_, NewChannel(server_, options),
                  queue) {}

void Connection::Submit(Call& call) {
  const auto* const write = std::get_if<WriteRequest>(&call.request);
  Lane& lane = call.region == kMetaRegion                          ? meta_calls_
               : std::holds_alternative<ScanRequest>(call.request) ? scans_
               : std::holds_alternative<FollowRequest>(call.request) ? follows_
               : write != nullptr && IsLarge(*write) ? large_writes_
                                                     : small_calls_;
  lane.Submit(call);
}

void Connection::Refuse(const absl::Status& reason) {
  const MutexLock lock(mu_);
  if (reason == refusal_) return;
  refusal_ = reason;
  for (Lane* lane : lanes()) lane->Refuse(reason);
  if (reason.ok()) return;
  for (grpc::ClientContext* context : unary_calls_) context->TryCancel();
}

void Connection::Close() {
  for (Lane* lane : lanes()) lane->Close();
}

absl::StatusOr<v1::HelloReply> Connection::Hello(absl::Duration limit) {
  v1::HelloReply reply;
  const absl::Status status = CallUnary(
      std::max(limit, kLeastHelloTime),
      [&](auto& context) { return control_.Hello(&context, {}, &reply); });
  if (status.ok()) return reply;
  if (IsLoginRefused(status)) return WithContext(status, server_.name());
  if (absl::IsUnimplemented(status)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "what answers at ", server_.name(), " is not a Stoa server"));
  }
  return absl::UnavailableError(absl::StrCat(
      "no Stoa server answers at ", server_.name(),
      uses_tls_ ? " over TLS: " : " without TLS: ", status.message()));
}

absl::StatusOr<bool> Connection::RequiresLogin() {
  const absl::StatusOr<v1::HelloReply> hello = Hello(kReportTime);
  if (absl::IsUnauthenticated(hello.status())) return true;
  STOA_RETURN_IF_ERROR(hello.status());
  return hello->requires_login();
}

absl::StatusOr<v1::AdminReply> Connection::Administer(
    const v1::AdminRequest& request, absl::Duration connect_timeout,
    absl::FunctionRef<absl::StatusOr<Connection*>()> find) {
  if (request.ByteSizeLong() > limits::kRequestBytes) {
    return RequestTooLarge(static_cast<int64_t>(request.ByteSizeLong()));
  }
  // Without this, a server that is down would look like a call cut off. It asks
  // again and again, as gRPC's own waiting would not say why it failed.
  const absl::Duration deadline = Uptime() + connect_timeout;
  absl::StatusOr<Connection*> found;
  for (;; absl::SleepFor(kHelloPause)) {
    found = find();
    const absl::Status status =
        found.ok() ? (*found)->Hello(deadline - Uptime()).status()
                   : found.status();
    if (status.ok()) break;
    if (!absl::IsUnavailable(status) || Uptime() >= deadline) return status;
  }

  Connection& to = **found;
  v1::AdminReply reply;
  const absl::Status status =
      to.CallUnary(absl::InfiniteDuration(), [&](auto& context) {
        return to.control_.Administer(&context, request, &reply);
      });
  if (status.ok()) return reply;
  if (IsLoginRefused(status) || absl::IsPermissionDenied(status)) return status;
  const std::string cause = absl::StrCat("the call to ", to.server_.name(),
                                         " was cut off: ", status.message());
  return IsReadOnly(request)
             ? absl::UnavailableError(cause)
             : absl::DeadlineExceededError("the outcome is unknown: " + cause);
}

absl::StatusOr<v1::HostReply> Connection::Direct(
    const v1::HostRequest& request) {
  v1::HostReply reply;
  const absl::Status status = CallUnary(
      request.operation() == v1::HostRequest::REPORT ? kReportTime
                                                     : absl::InfiniteDuration(),
      [&](auto& context) {
        return control_.Direct(&context, request, &reply);
      });
  if (status.ok()) return reply;
  return absl::UnavailableError(absl::StrCat(
      "cannot reach the server at ", server_.name(), ": ", status.message()));
}

absl::Status Connection::CallUnary(
    absl::Duration limit,
    absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call) {
  grpc::ClientContext context;
  ShowLogin(authorization_, context);
  context.set_deadline(absl::ToChronoTime(absl::Now() + limit));
  {
    const MutexLock lock(mu_);
    STOA_RETURN_IF_ERROR(refusal_);
    unary_calls_.insert(&context);
  }
  const grpc::Status status = call(context);
  const MutexLock lock(mu_);
  unary_calls_.erase(&context);
  if (!status.ok()) STOA_RETURN_IF_ERROR(refusal_);
  return FromGrpc(status);
}

}  // namespace stoa::rpc
