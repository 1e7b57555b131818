#include "db/coord/zookeeper_coordinator.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/base/check.h"
#include "db/base/periodic_task.h"
#include "db/coord/subscribers.h"
#include "db/coord/zookeeper/candidate.h"
#include "db/coord/zookeeper/link.h"
#include "db/coord/zookeeper/member.h"
#include "db/coord/zookeeper/observer.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using Role = ZooKeeperOptions::Role;

// Events wake the coordinator at once. These pace its retries, and a master's
// look at the leases that it is waiting out.
constexpr absl::Duration kMasterPeriod = absl::Milliseconds(50);
constexpr absl::Duration kOtherPeriod = absl::Milliseconds(250);
constexpr absl::Duration kConnectPause = absl::Milliseconds(5);

// Shorter trouble, such as an election in ZooKeeper, is not worth a warning.
constexpr absl::Duration kQuietTrouble = absl::Seconds(2);

class ZooKeeperCoordinator final : public Coordinator {
 public:
  ZooKeeperCoordinator(zk::Address address, const ZooKeeperOptions& options)
      : options_(options),
        link_(std::move(address), options.session_timeout),
        observer_(link_, options.role) {}

  ~ZooKeeperCoordinator() override { patience_.End(); }

  absl::Status Start() {
    STOA_RETURN_IF_ERROR(link_.Explain(link_.Connect()));
    STOA_RETURN_IF_ERROR(link_.Explain(AwaitFirstView()));
    task_.emplace("zk-view",
                  options_.role == Role::kMaster ? kMasterPeriod : kOtherPeriod,
                  [this] { Round(); });
    on_work_ = link_.on_work().Add([this] { task_->Wake(); });
    task_->Wake();
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<Membership>> Join(
      const ServerId& server) override {
    STOA_CHECK(options_.role != Role::kClient);
    return zk::JoinCluster(link_, server, options_.connect_timeout);
  }
  std::unique_ptr<Candidacy> Campaign(const std::string& address) override {
    STOA_CHECK(options_.role == Role::kMaster);
    return zk::EnterElection(link_, subscribers_, address);
  }
  std::vector<LiveServer> LiveServers() const override {
    return observer_.LiveServers();
  }
  bool HasStopped(const std::string& server_name) override {
    return observer_.HasStopped(server_name);
  }
  std::string MasterAddress() const override {
    return observer_.MasterAddress();
  }
  std::string MetaAddress() const override { return observer_.MetaAddress(); }
  std::unique_ptr<Subscription> Subscribe(
      std::function<void()> changed) override {
    return subscribers_.Add(std::move(changed));
  }

 private:
  absl::Status Step(const zk::Patience& patience) {
    absl::Status maintained =
        link_.Maintain(observer_.servers_birth(), patience);
    STOA_RETURN_IF_ERROR(observer_.Refresh(patience));
    return maintained;
  }

  absl::Status AwaitFirstView() {
    const zk::Patience patience(options_.connect_timeout);
    while (patience.Lasts()) {
      absl::Status status = Step(patience);
      if (!absl::IsUnavailable(status)) {
        link_.TakeChange();
        return status;
      }
      absl::SleepFor(kConnectPause);
    }
    return absl::UnavailableError(absl::StrCat(
        "no answer in ", absl::FormatDuration(options_.connect_timeout),
        "; check the address, and that most of its servers run"));
  }

  void Round() {
    const absl::Status status = Step(patience_);
    if (link_.TakeChange()) subscribers_.Notify();
    if (patience_.Lasts()) LogTrouble(status);
  }

  void LogTrouble(const absl::Status& status) {
    if (status.ok()) {
      quiet_.Reset(kQuietTrouble);
      if (std::exchange(warned_, false)) {
        Log(LogLevel::kInfo, "ZooKeeper works again");
      }
    } else if (!quiet_.Lasts() && !std::exchange(warned_, true)) {
      Log(LogLevel::kWarning, "%s; still trying",
          link_.Explain(status).message());
    }
  }

  const ZooKeeperOptions options_;
  Subscribers subscribers_;
  zk::Link link_;
  zk::Observer observer_;
  zk::Patience patience_;
  zk::Patience quiet_{kQuietTrouble};
  bool warned_ = false;
  std::optional<PeriodicTask> task_;
  std::unique_ptr<Subscription> on_work_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Coordinator>> ConnectToZooKeeper(
    const ZooKeeperOptions& options) {
  STOA_ASSIGN_OR_RETURN(zk::Address address,
                        zk::Address::Parse(options.address));
  address.password = options.password;
  if (options.session_timeout < absl::Milliseconds(100) ||
      options.session_timeout > absl::Hours(1)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the ZooKeeper session timeout must be from 100ms to 1h, not ",
        absl::FormatDuration(options.session_timeout)));
  }
  auto coordinator =
      std::make_unique<ZooKeeperCoordinator>(std::move(address), options);
  STOA_RETURN_IF_ERROR(coordinator->Start());
  return coordinator;
}

}  // namespace stoa
