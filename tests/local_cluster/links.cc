#include "tests/local_cluster/links.h"

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/base/latch.h"

namespace stoa::test {
namespace {

struct CallCopy final : Call {
  void Finish() override { done.CountDown(); }
  Latch done;
};

std::string Describe(const Call& call) {
  return absl::StrCat(
      std::holds_alternative<GetRequest>(call.request)      ? "get"
      : std::holds_alternative<WriteRequest>(call.request)  ? "write"
      : std::holds_alternative<FollowRequest>(call.request) ? "follow"
                                                            : "scan",
      call.region == kMetaRegion ? " meta" : "");
}

class Link final : public DataService, public RegionHost {
 public:
  Link(const Life& life, Network& network, std::string address)
      : life_(life), network_(network), address_(std::move(address)) {}

  void Submit(Call& call) override {
    const auto copy = std::make_shared<CallCopy>();
    copy->region = call.region;
    copy->request = call.request;
    network_.Send(
        life_, address_, Describe(call),
        [copy](RegionServer& server) {
          server.data().Submit(*copy);
          copy->done.Wait();
        },
        [this, copy, &call](Outcome outcome) {
          call.reply = outcome == Outcome::kAnswered
                           ? std::move(copy->reply)
                           : Reply{outcome, NoAnswer()};
          call.Finish();
        });
  }

  absl::Status Reconcile(absl::string_view table) override {
    return Ask("Reconcile", &RegionHost::Reconcile, std::string(table));
  }
  absl::Status Release(const std::vector<Tenure>& tenures) override {
    return Ask("Release", &RegionHost::Release, tenures);
  }
  absl::StatusOr<ServerReport> Report(absl::string_view table) override {
    return Ask("Report", &RegionHost::Report, std::string(table));
  }
  absl::StatusOr<std::string> MiddleRow(RegionId region) override {
    return Ask("MiddleRow", &RegionHost::MiddleRow, region);
  }
  absl::Status Flush(absl::string_view table) override {
    return Ask("Flush", &RegionHost::Flush, std::string(table));
  }
  absl::Status Compact(absl::string_view table, Compaction kind) override {
    return Ask("Compact", &RegionHost::Compact, std::string(table), kind);
  }
  absl::Status SetDraining(bool draining) override {
    return Ask("SetDraining", &RegionHost::SetDraining, draining);
  }

 private:
  absl::Status NoAnswer() const {
    return absl::UnavailableError(absl::StrCat("no answer from ", address_));
  }

  // The arguments must own their bytes: the server may outlast the wait.
  template <typename Result, typename... Parameters, typename... Arguments>
  Result Ask(const char* name, Result (RegionHost::*method)(Parameters...),
             Arguments... arguments) {
    const auto result = std::make_shared<Result>();
    Outcome outcome = Outcome::kLost;
    Latch ended;
    network_.Send(
        life_, address_, name,
        [=](RegionServer& server) { *result = (server.*method)(arguments...); },
        [&](Outcome end) {
          outcome = end;
          ended.CountDown();
        });
    ended.Wait();
    if (outcome != Outcome::kAnswered) return NoAnswer();
    return std::move(*result);
  }

  const Life& life_;
  Network& network_;
  const std::string address_;
};

class Links final : public ClusterTransport {
 public:
  Links(const Life& life, Network& network, const Coordinator& coordinator,
        std::function<Admin&()> master)
      : life_(life),
        network_(network),
        coordinator_(coordinator),
        master_(std::move(master)) {}

  DataService& MetaServer() override {
    const std::string address = coordinator_.MetaAddress();
    return address.empty() ? NoServer() : Server(address);
  }
  DataService& Server(absl::string_view address) override {
    return Find(address);
  }
  RegionHost& Host(absl::string_view address) override { return Find(address); }
  Admin& admin() override { return master_(); }
  bool CanLoseReplies() const override { return true; }

 private:
  Link& Find(absl::string_view address) {
    const std::string key(address);
    const MutexLock lock(mu_);
    return links_.try_emplace(key, life_, network_, key).first->second;
  }

  const Life& life_;
  Network& network_;
  const Coordinator& coordinator_;
  const std::function<Admin&()> master_;
  Mutex mu_;
  std::map<std::string, Link> links_ ABSL_GUARDED_BY(mu_);
};

}  // namespace

std::shared_ptr<ClusterTransport> NewLinks(const Life& life, Network& network,
                                           const Coordinator& coordinator,
                                           std::function<Admin&()> master) {
  return std::make_shared<Links>(life, network, coordinator, std::move(master));
}

}  // namespace stoa::test
