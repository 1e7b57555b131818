#include "db/node/local_node.h"

#include <utility>

#include "absl/random/random.h"
#include "db/catalog/meta_root.h"
#include "db/coord/local_coordinator.h"
#include "db/fs/space_reserve.h"
#include "db/master/master.h"
#include "db/node/folder_format.h"
#include "db/node/login_switch.h"
#include "db/regionserver/region_server.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr const char* kAddress = "local";

class Node final : public LocalNode {
 public:
  explicit Node(std::shared_ptr<FileSystem> fs) : fs_(std::move(fs)) {}
  ~Node() override { Stop().IgnoreError(); }

  absl::Status Boot(const NodeOptions& options) {
    STOA_ASSIGN_OR_RETURN(
        server_, RegionServer::Start(
                     {.fs = *fs_,
                      .clock = *options.clock,
                      .coordinator = coordinator_,
                      .tuning = options.tuning,
                      .memory_bytes = options.memory_bytes,
                      .random = absl::Uniform<uint64_t>(absl::BitGen())}));
    STOA_RETURN_IF_ERROR(server_->Join(kAddress));
    master_ = std::make_unique<Master>(
        Cluster{*fs_, coordinator_, server_->data(),
                [this](const ServerId& /*the only one*/) -> RegionHost& {
                  return *server_;
                },
                options.tuning});
    return master_->Start(kAddress);
  }

  absl::Status Stop() override {
    if (master_ == nullptr) return absl::OkStatus();
    master_->Stop();
    return server_->Stop();
  }

  DataService& MetaServer() override { return server_->data(); }
  DataService& Server(absl::string_view /*address*/) override {
    return server_->data();
  }
  Admin& admin() override { return *master_; }
  bool CanLoseReplies() const override { return false; }
  absl::StatusOr<bool> RequiresLogin() override { return LoginsAreOn(*fs_); }

 private:
  const std::shared_ptr<FileSystem> fs_;
  LocalCoordinator coordinator_;
  std::unique_ptr<RegionServer> server_;
  std::unique_ptr<Master> master_;
};

absl::StatusOr<std::shared_ptr<LocalNode>> StartNode(
    const NodeOptions& options) {
  const auto node = std::make_shared<Node>(
      WithSpaceReserve(options.fs, options.tuning.reserve_bytes, IsMetaFile));
  STOA_RETURN_IF_ERROR(node->Boot(options));
  return node;
}

}  // namespace

absl::StatusOr<std::shared_ptr<LocalNode>> LocalNode::Start(
    const NodeOptions& options) {
  STOA_RETURN_IF_ERROR(PrepareFolder(*options.fs, options.create));
  absl::StatusOr<std::shared_ptr<LocalNode>> node = StartNode(options);
  if (absl::IsResourceExhausted(node.status())) {
    GiveUpSpaceReserve(*options.fs);
    node = StartNode(options);
  }
  return node;
}

}  // namespace stoa
