#include "apps/http/internal/server.h"

#include <microhttpd.h>
#include <unistd.h>

#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "apps/http/internal/certificates.h"
#include "apps/http/internal/listener.h"
#include "apps/http/internal/reply.h"
#include "db/base/mutex.h"
#include "stoa/status.h"

namespace stoa::apps::http {
namespace {

// For a connection's headers and its two buffers.
constexpr size_t kConnectionBytes = 256 << 10;
// Most clients read no response until they have sent their body, so this much
// of one that is refused is read and dropped.
constexpr int64_t kDiscardBytes = 16 << 20;

constexpr char kTlsVersions[] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";

// What a connection keeps. Only its own thread uses it.
struct Connection {
  std::optional<Caller> caller;  // Known after the TLS handshake.
};

// What a request keeps between libmicrohttpd's calls.
struct Call {
  std::unique_ptr<Exchange> exchange;
  std::optional<Response> response;
  int64_t discarded_bytes = 0;
};

const Caller& CallerOf(MHD_Connection* connection) {
  const auto info = [connection](MHD_ConnectionInfoType type) {
    return MHD_get_connection_info(connection, type);
  };
  std::optional<Caller>& caller =
      static_cast<Connection*>(
          info(MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context)
          ->caller;
  if (caller) return *caller;
  caller = {
      IpAddressOf(*info(MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr)};
  if (const auto* tls = info(MHD_CONNECTION_INFO_GNUTLS_SESSION)) {
    caller->certified_name = CertifiedName(tls->tls_session);
  }
  return *caller;
}

MHD_Result AddValue(void* to, MHD_ValueKind kind, const char* name,
                    const char* value) {
  Request& request = *static_cast<Request*>(to);
  if (value == nullptr) value = "";
  if (kind == MHD_GET_ARGUMENT_KIND) {
    request.parameters.emplace(name, value);
    return MHD_YES;
  }
  const std::string lower = absl::AsciiStrToLower(name);
  std::string& joined = request.headers[lower];
  if (!joined.empty()) joined += lower == "cookie" ? "; " : ", ";
  absl::StrAppend(&joined, absl::StripAsciiWhitespace(value));
  return MHD_YES;
}

// An answer before the body also closes the connection.
bool SkipsBodyIfRefused(const Request& request) {
  int64_t length = 0;
  return absl::EqualsIgnoreCase(request.Header("expect").value_or(""),
                                "100-continue") ||
         (absl::SimpleAtoi(request.Header("content-length").value_or(""),
                           &length) &&
          length > kDiscardBytes);
}

class MicroServer final : public Server {
 public:
  MicroServer(ServerOptions options, Listener listener)
      : options_(std::move(options)),
        socket_(listener.socket),
        endpoint_(rpc::Endpoint::Tcp(options_.endpoint.host(), listener.port)) {
  }

  ~MicroServer() override {
    if (daemon_ != nullptr) {
      MHD_quiesce_daemon(daemon_);  // Leaves the socket to us.
      MHD_stop_daemon(daemon_);
    }
    close(socket_);
  }

  absl::Status Run() {
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION |
                     MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    std::vector<MHD_OptionItem> items = {
        {MHD_OPTION_LISTEN_SOCKET, socket_, nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, options_.connections, nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kConnectionBytes, nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT,
         absl::ToInt64Seconds(options_.idle_timeout), nullptr}};
    if (!endpoint_.IsLoopback()) {
      items.push_back({MHD_OPTION_PER_IP_CONNECTION_LIMIT,
                       options_.connections / 2, nullptr});
    }
    auth::TlsText& tls = options_.tls;
    std::string versions = kTlsVersions;
    if (!tls.empty()) {
      flags |= MHD_USE_TLS;
      items.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, tls.certificate.data()});
      items.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, tls.key.data()});
      items.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, versions.data()});
    }
    if (!tls.ca.empty()) {
      items.push_back({MHD_OPTION_HTTPS_MEM_TRUST, 0, tls.ca.data()});
    }
    items.push_back({MHD_OPTION_END, 0, nullptr});
    daemon_ =
        MHD_start_daemon(flags, 0, nullptr, nullptr, OnRequest, this,       //
                         MHD_OPTION_NOTIFY_CONNECTION, OnConnection, this,  //
                         MHD_OPTION_NOTIFY_COMPLETED, OnCompleted, this,    //
                         MHD_OPTION_UNESCAPE_CALLBACK, KeepEscapes, this,   //
                         MHD_OPTION_ARRAY, items.data(), MHD_OPTION_END);
    if (daemon_ != nullptr) return absl::OkStatus();
    socket_ = -1;  // A failed start has closed it.
    return absl::InternalError(
        absl::StrCat("cannot serve HTTP on ", endpoint_.name(),
                     tls.empty() ? "" : " with this certificate and key"));
  }

  const rpc::Endpoint& endpoint() const override { return endpoint_; }

  void Drain(absl::Time deadline) override {
    MHD_quiesce_daemon(daemon_);
    shutdown(socket_, SHUT_RDWR);
    const MutexLock lock(mu_);
    draining_ = true;
    while (calls_ > 0 && absl::Now() < deadline) {
      call_ended_.WaitFor(mu_, deadline - absl::Now());
    }
  }

 private:
  // An escaped "/" must stay apart from a real one.
  static size_t KeepEscapes(void* /*server*/, MHD_Connection* /*connection*/,
                            char* text) {
    return std::strlen(text);
  }

  static void OnConnection(void* /*server*/, MHD_Connection* /*connection*/,
                           void** state, MHD_ConnectionNotificationCode code) {
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
      *state = new Connection;
    } else {
      delete static_cast<Connection*>(*state);
    }
  }

  // Called for the headers, for each piece of the body, and at its end.
  static MHD_Result OnRequest(void* server, MHD_Connection* connection,
                              const char* path, const char* method,
                              const char* /*version*/, const char* piece,
                              size_t* piece_bytes, void** state) {
    const bool goes_on =
        *state == nullptr
            ? static_cast<MicroServer*>(server)->Begin(
                  connection, {.method = method, .path = path}, *state)
            : Continue(connection, {piece, std::exchange(*piece_bytes, 0)},
                       *static_cast<Call*>(*state));
    RestartIdleTimeout(connection);
    return goes_on ? MHD_YES : MHD_NO;
  }

  static void OnCompleted(void* server, MHD_Connection* /*connection*/,
                          void** state, MHD_RequestTerminationCode /*code*/) {
    if (*state == nullptr) return;
    delete static_cast<Call*>(std::exchange(*state, nullptr));
    auto& self = *static_cast<MicroServer*>(server);
    const MutexLock lock(self.mu_);
    if (--self.calls_ == 0) self.call_ended_.NotifyAll();
  }

  bool Begin(MHD_Connection* connection, Request request, void*& state) {
    {
      const MutexLock lock(mu_);
      if (draining_) {
        return QueueReply(
            connection,
            Response::Error(absl::UnavailableError("the server is stopping")));
      }
      ++calls_;
    }
    auto* const call = new Call;
    state = call;
    for (const auto kind : {MHD_HEADER_KIND, MHD_GET_ARGUMENT_KIND}) {
      MHD_get_connection_values(connection, kind, AddValue, &request);
    }
    const bool skips_body = SkipsBodyIfRefused(request);
    call->exchange = options_.open(std::move(request), CallerOf(connection));
    call->response = call->exchange->Begin();
    if (!call->response || !skips_body) return true;
    return QueueReply(connection, *std::move(call->response));
  }

  static bool Continue(MHD_Connection* connection, absl::string_view piece,
                       Call& call) {
    if (piece.empty()) {
      return QueueReply(connection, call.response ? *std::move(call.response)
                                                  : call.exchange->Finish());
    }
    if (call.response) {
      call.discarded_bytes += std::ssize(piece);
    } else {
      call.response = call.exchange->Write(piece);
    }
    return call.discarded_bytes <= kDiscardBytes;
  }

  ServerOptions options_;
  int socket_;
  const rpc::Endpoint endpoint_;
  MHD_Daemon* daemon_ = nullptr;

  Mutex mu_;
  CondVar call_ended_;
  int calls_ ABSL_GUARDED_BY(mu_) = 0;
  bool draining_ ABSL_GUARDED_BY(mu_) = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  STOA_ASSIGN_OR_RETURN(const Listener listener, Listen(options.endpoint));
  auto server = std::make_unique<MicroServer>(std::move(options), listener);
  STOA_RETURN_IF_ERROR(server->Run());
  return server;
}

}  // namespace stoa::apps::http
