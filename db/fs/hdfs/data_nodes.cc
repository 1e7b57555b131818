#include "db/fs/hdfs/data_nodes.h"

#include <ifaddrs.h>
#include <netdb.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/match.h"
#include "db/base/clock.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

constexpr absl::Duration kAnswerTimeout = absl::Seconds(3);
// A DataNode hangs up after 4 s by default.
constexpr absl::Duration kMaxIdle = absl::Seconds(3);
constexpr absl::Duration kMinAvoided = absl::Seconds(10);
// By then the NameNode has given a dead node up too.
constexpr absl::Duration kMaxAvoided = absl::Minutes(15);

absl::flat_hash_set<std::string> LocalIps() {
  absl::flat_hash_set<std::string> ips;
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return ips;
  for (const ifaddrs* at = interfaces; at != nullptr; at = at->ifa_next) {
    char ip[NI_MAXHOST];
    if (at->ifa_addr != nullptr &&
        getnameinfo(at->ifa_addr, sizeof(sockaddr_in6), ip, sizeof(ip), nullptr,
                    0, NI_NUMERICHOST) == 0) {
      ips.insert(ip);
    }
  }
  freeifaddrs(interfaces);
  return ips;
}

}  // namespace

std::string NameOf(const wire::DataNode& node) {
  return absl::StrCat(node.id().ip(), ":", node.id().data_port());
}

DataNodes::DataNodes(const Config& config)
    : use_host_names_(config.use_data_node_host_names),
      local_ips_(LocalIps()),
      idle_(kMaxIdle),
      upkeep_("hdfs-nodes", absl::Seconds(2), [this] {
        idle_.CloseExpired();
        ForgiveRecovered();
      }) {}

bool DataNodes::IsLocal(const wire::DataNode& node) const {
  return local_ips_.contains(node.id().ip()) ||
         absl::StartsWith(node.id().ip(), "127.");
}

std::vector<int> DataNodes::BestFirst(const wire::LocatedBlock& block) const {
  std::vector<int> ranks;
  const MutexLock lock(mu_);
  for (const wire::DataNode& node : block.nodes()) {
    const bool avoided = !avoided_.empty() && avoided_.contains(NameOf(node));
    ranks.push_back(avoided ? 2 : (IsLocal(node) ? 0 : 1));
  }
  std::vector<int> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int index) { return ranks[index]; });
  return order;
}

absl::StatusOr<std::unique_ptr<Socket>> DataNodes::Connect(
    const wire::DataNode& node) const {
  return Socket::Connect(AddressOf(node), kAnswerTimeout);
}

std::unique_ptr<Socket> DataNodes::TakeIdle(const wire::DataNode& node) {
  return idle_.Take(AddressOf(node));
}

void DataNodes::PutIdle(std::unique_ptr<Socket> socket) {
  socket->set_patience(WaitUpTo(kAnswerTimeout));
  idle_.Put(std::move(socket));
}

absl::Status DataNodes::Probe(const wire::DataNode& node) const {
  // The kernel accepts connections for a frozen process, but never closes one.
  STOA_ASSIGN_OR_RETURN(const auto socket, Connect(node));
  return socket->HangUp();
}

void DataNodes::Avoid(const wire::DataNode& node, const absl::Status& reason) {
  const MutexLock lock(mu_);
  if (avoided_.insert_or_assign(NameOf(node), Failed{node, Uptime()}).second) {
    Log(LogLevel::kWarning, "Avoiding DataNode %s: %s", NameOf(node),
        reason.message());
  }
}

std::vector<wire::DataNode> DataNodes::Avoided() const {
  std::vector<wire::DataNode> nodes;
  const MutexLock lock(mu_);
  nodes.reserve(avoided_.size());
  for (const auto& [name, failed] : avoided_) nodes.push_back(failed.node);
  return nodes;
}

Address DataNodes::AddressOf(const wire::DataNode& node) const {
  return {use_host_names_ ? node.id().host() : node.id().ip(),
          static_cast<uint16_t>(node.id().data_port())};
}

void DataNodes::ForgiveRecovered() {
  for (const wire::DataNode& node : Avoided()) {
    const absl::Duration term = Probe(node).ok() ? kMinAvoided : kMaxAvoided;
    const MutexLock lock(mu_);
    const auto failed = avoided_.find(NameOf(node));
    if (Uptime() - failed->second.since >= term) avoided_.erase(failed);
  }
}

}  // namespace stoa::hdfs
