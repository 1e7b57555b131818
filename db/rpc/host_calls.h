#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "db/protocol/region_host.h"
#include "stoa/v1/host.pb.h"

// Both ends of host.proto.
namespace stoa::rpc {

class RemoteHost final : public RegionHost {
 public:
  // Delivers a request and waits for its reply. Must be thread-safe.
  using Sender =
      std::function<absl::StatusOr<v1::HostReply>(const v1::HostRequest&)>;

  explicit RemoteHost(Sender send) : send_(std::move(send)) {}

  absl::Status Reconcile(absl::string_view table) override;
  absl::Status Release(const std::vector<Tenure>& tenures) override;
  absl::StatusOr<ServerReport> Report(absl::string_view table) override;
  absl::StatusOr<std::string> MiddleRow(RegionId region) override;
  absl::Status Flush(absl::string_view table) override;
  absl::Status Compact(absl::string_view table, Compaction kind) override;
  absl::Status SetDraining(bool draining) override;

 private:
  absl::StatusOr<v1::HostReply> Ask(const v1::HostRequest& request);

  const Sender send_;
};

v1::HostReply RunHostRequest(const v1::HostRequest& request, RegionHost& host);

}  // namespace stoa::rpc
