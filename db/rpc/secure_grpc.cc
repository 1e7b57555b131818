#include "db/rpc/secure_grpc.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>

#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

// For blocking calls. Further ones are RESOURCE_EXHAUSTED.
constexpr int kBlockingThreads = 512;
// Past this, gRPC ends calls that hold received bytes.
constexpr size_t kBufferBytes = size_t{1} << 30;
constexpr int kReflectionStreams = 16;
constexpr int kKeepaliveMs = 60'000;
// A status travels in a header, of which clients accept 8 KB after escaping.
constexpr size_t kStatusMessageBytes = 2000;

// Of "ipv4:10.0.0.1:4711" or "ipv6:%5B::1%5D:4711".
std::string AddressOf(const std::string& peer) {
  const size_t start = peer.find(':') + 1;
  return absl::StrReplaceAll(peer.substr(start, peer.rfind(':') - start),
                             {{"%5B", ""}, {"%5D", ""}});
}

namespace hooks = grpc::experimental;

// A stream of reflection needs no login, and holds a thread while it is open.
class ReflectionLimit final : public hooks::ServerInterceptorFactoryInterface {
 public:
  hooks::Interceptor* CreateServerInterceptor(
      hooks::ServerRpcInfo* call) override {
    if (!absl::StartsWith(call->method(), "/grpc.reflection.")) return nullptr;
    return new Stream(open_, *call->server_context());
  }

 private:
  class Stream final : public hooks::Interceptor {
   public:
    Stream(std::atomic<int>& open, grpc::ServerContextBase& context)
        : open_(open),
          context_(context),
          surplus_(++open > kReflectionStreams) {}
    ~Stream() override { --open_; }

    void Intercept(hooks::InterceptorBatchMethods* batch) override {
      if (std::exchange(surplus_, false)) context_.TryCancel();
      batch->Proceed();
    }

   private:
    std::atomic<int>& open_;
    grpc::ServerContextBase& context_;
    bool surplus_;
  };

  std::atomic<int> open_ = 0;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> ServerCredentials(
    const auth::TlsText& tls) {
  if (tls.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                     : GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.ca;
  options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

void ConfigureServer(grpc::ServerBuilder& builder, Interceptors interceptors) {
  interceptors.push_back(std::make_unique<ReflectionLimit>());
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
  grpc::EnableDefaultHealthCheckService(true);
  // The library registers itself; this keeps the linker from dropping it.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .SetMaxThreads(kBlockingThreads)
                               .Resize(kBufferBytes));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

absl::StatusOr<auth::Proof> ProofOf(const grpc::ServerContext& context) {
  auth::Proof proof{.address = AddressOf(context.peer())};
  const auto& metadata = context.client_metadata();
  if (const auto header = metadata.find("authorization");
      header != metadata.end()) {
    STOA_ASSIGN_OR_RETURN(proof.login,
                          auth::ParseAuthorization(
                              {header->second.data(), header->second.size()}));
  }
  if (const auto tls = context.auth_context()) {
    const std::vector<grpc::string_ref> names =
        tls->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
    if (!names.empty()) {
      proof.certified_name.assign(names[0].data(), names[0].size());
    }
  }
  return proof;
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kStatusMessageBytes))};
}

}  // namespace stoa::rpc
