#include "db/rpc/control_service.h"

#include <string>
#include <utility>

#include "db/auth/guarded_admin.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/host_calls.h"
#include "db/rpc/secure_grpc.h"
#include "db/rpc/status_codec.h"
#include "stoa/status.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {
namespace {

class ControlService final : public v1::Control::Service {
 public:
  ControlService(const ClusterRole& role, Admin& admin, Doorman& doorman,
                 const std::function<absl::StatusOr<bool>()>& requires_login)
      : role_(role),
        admin_(admin),
        doorman_(doorman),
        requires_login_(requires_login) {}

  grpc::Status Hello(grpc::ServerContext* context,
                     const v1::HelloRequest* /*request*/,
                     v1::HelloReply* reply) override {
    return ToGrpc(Greet(*context, *reply));
  }
  grpc::Status Administer(grpc::ServerContext* context,
                          const v1::AdminRequest* request,
                          v1::AdminReply* reply) override {
    return ToGrpc(RunAdminister(*context, *request, *reply));
  }
  grpc::Status Direct(grpc::ServerContext* context,
                      const v1::HostRequest* request,
                      v1::HostReply* reply) override {
    return ToGrpc(RunDirect(*context, *request, *reply));
  }

 private:
  absl::Status Greet(const grpc::ServerContext& context,
                     v1::HelloReply& reply) {
    STOA_RETURN_IF_ERROR(doorman_.Admit(context).status());
    STOA_ASSIGN_OR_RETURN(const bool requires_login, requires_login_());
    reply.set_version(std::string(Version()));
    reply.set_cluster(role_.cluster);
    reply.set_requires_login(requires_login);
    return absl::OkStatus();
  }

  absl::Status RunAdminister(const grpc::ServerContext& context,
                             const v1::AdminRequest& request,
                             v1::AdminReply& reply) {
    STOA_ASSIGN_OR_RETURN(User user, doorman_.Admit(context));
    reply =
        RunAdminRequest(request, *auth::GuardAdmin(admin_, std::move(user)));
    const absl::Status result = DecodeStatus(reply);
    return absl::IsPermissionDenied(result) ? result : absl::OkStatus();
  }

  absl::Status RunDirect(const grpc::ServerContext& context,
                         const v1::HostRequest& request, v1::HostReply& reply) {
    STOA_ASSIGN_OR_RETURN(const User user, doorman_.Admit(context));
    STOA_RETURN_IF_ERROR(auth::CheckIsServer(user));
    if (role_.host == nullptr) {
      return absl::UnimplementedError("this is no region server of a cluster");
    }
    reply = RunHostRequest(request, *role_.host);
    return absl::OkStatus();
  }

  const ClusterRole& role_;
  Admin& admin_;
  Doorman& doorman_;
  const std::function<absl::StatusOr<bool>()>& requires_login_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewControlService(
    const ClusterRole& role, Admin& admin, Doorman& doorman,
    const std::function<absl::StatusOr<bool>()>& requires_login) {
  return std::make_unique<ControlService>(role, admin, doorman, requires_login);
}

}  // namespace stoa::rpc
