#pragma once

#include <array>
#include <memory>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/rpc/dial_options.h"
#include "db/rpc/endpoint.h"
#include "db/rpc/lane.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {

// The way to one server. It connects when it is first used, and again whenever
// it has to. Thread-safe.
class Connection final : public DataService {
 public:
  // `queue` is a Poller's.
  Connection(Endpoint server, const DialOptions& options,
             grpc::CompletionQueue& queue);

  void Submit(Call& call) override;

  // As in Lane, but Refuse covers the calls below too.
  void Refuse(const absl::Status& reason) ABSL_LOCKS_EXCLUDED(mu_);
  void Close();

  absl::StatusOr<v1::HelloReply> Hello(absl::Duration limit);
  absl::StatusOr<bool> RequiresLogin();

  // Waits for whichever server `find` names to answer at all, then sends the
  // request once.
  static absl::StatusOr<v1::AdminReply> Administer(
      const v1::AdminRequest& request, absl::Duration connect_timeout,
      absl::FunctionRef<absl::StatusOr<Connection*>()> find);

  absl::StatusOr<v1::HostReply> Direct(const v1::HostRequest& request);

 private:
  absl::Status CallUnary(
      absl::Duration limit,
      absl::FunctionRef<grpc::Status(grpc::ClientContext&)> call)
      ABSL_LOCKS_EXCLUDED(mu_);
  std::array<Lane*, 5> lanes() {
    return {&small_calls_, &large_writes_, &scans_, &follows_, &meta_calls_};
  }

  const Endpoint server_;
  const std::string authorization_;
  const bool uses_tls_;
  const std::shared_ptr<grpc::ChannelInterface> channel_;
  v1::Control::Stub control_{channel_};
  Lane small_calls_;
  Lane large_writes_;
  Lane scans_;
  Lane follows_;
  Lane meta_calls_;  // On a socket of its own, behind no other call's bytes.

  Mutex mu_;
  absl::Status refusal_ ABSL_GUARDED_BY(mu_);
  absl::flat_hash_set<grpc::ClientContext*> unary_calls_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa::rpc
