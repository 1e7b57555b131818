#include "db/master/cluster.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/base/parallel.h"

namespace stoa {
namespace {

constexpr size_t kServersAtOnce = 64;

}  // namespace

absl::Status CheckOneDatabase(const Coordinator& coordinator,
                              const std::string& database_id) {
  for (const LiveServer& server : coordinator.LiveServers()) {
    if (absl::StartsWith(server.id.name, database_id)) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("the region server at ", server.id.address,
                     " uses the same znode, but another root"));
  }
  return absl::OkStatus();
}

absl::Status Cluster::CheckOneDatabase() const {
  return stoa::CheckOneDatabase(coordinator, database_id);
}

absl::Status Cluster::OnEach(
    const std::vector<ServerId>& servers,
    absl::FunctionRef<absl::Status(RegionHost&, size_t)> work) const {
  return InParallel(servers.size(), kServersAtOnce,
                    [&](size_t i) { return work(host(servers[i]), i); });
}

absl::Status Cluster::Reconcile(const std::vector<ServerId>& servers,
                                absl::string_view table) const {
  return OnEach(servers, [table](RegionHost& host, size_t /*index*/) {
    return host.Reconcile(table);
  });
}

std::vector<ServerId> Cluster::LiveIds() const {
  std::vector<ServerId> ids;
  for (LiveServer& server : coordinator.LiveServers()) {
    ids.push_back(std::move(server.id));
  }
  return ids;
}

}  // namespace stoa
