#include "db/rpc/remote_transport.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/connection.h"
#include "db/rpc/poller.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

class RemoteTransport final : public Transport {
 public:
  RemoteTransport(Endpoint server, const DialOptions& options)
      : connection_(std::move(server), options, poller_->queue()),
        admin_(NewRemoteAdmin([this, options](const v1::AdminRequest& request) {
          return Connection::Administer(request, options.connect_timeout,
                                        [this] { return &connection_; });
        })) {}

  ~RemoteTransport() override {
    connection_.Close();
    poller_.reset();
  }

  Connection& MetaServer() override { return connection_; }
  DataService& Server(absl::string_view /*address*/) override {
    return connection_;
  }
  Admin& admin() override { return *admin_; }
  bool CanLoseReplies() const override { return true; }
  absl::StatusOr<bool> RequiresLogin() override {
    return connection_.RequiresLogin();
  }

 private:
  std::unique_ptr<Poller> poller_ = std::make_unique<Poller>(
      "stoa-client", std::make_unique<grpc::CompletionQueue>());
  Connection connection_;
  const std::unique_ptr<Admin> admin_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Transport>> Dial(const Endpoint& server,
                                                const DialOptions& options) {
  auto transport = std::make_shared<RemoteTransport>(server, options);
  STOA_ASSIGN_OR_RETURN(const v1::HelloReply hello,
                        transport->MetaServer().Hello(options.connect_timeout));
  if (hello.cluster().empty()) return transport;
  return absl::FailedPreconditionError(absl::StrCat(
      "the server at ", server.name(), " is part of a cluster; open ",
      hello.cluster(), " instead"));
}

}  // namespace stoa::rpc
