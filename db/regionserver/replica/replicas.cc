#include "db/regionserver/replica/replicas.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "db/base/cork.h"

namespace stoa {
namespace {

constexpr absl::Duration kRoundPeriod = absl::Milliseconds(100);

// Secondaries take this much of the MemStores' memory at most, which leaves the
// server's own regions clear of where their writers are slowed.
constexpr int64_t kSecondariesDivisor = 5;
// The feeds' limit, measured by the same memory. Like the log's buffers, they
// live outside it.
constexpr int64_t kFeedsDivisor = 20;

}  // namespace

Replicas::Replicas(ServerState& server, Transport& peers,
                   std::string server_name)
    : server_(server),
      for_feeds_{server,
                 std::make_shared<RecentWrites::Memory>(
                     server.data_lane.budget.limit_bytes() / kFeedsDivisor)},
      for_secondaries_{server, peers, std::move(server_name),
                       MemoryBudget(server.data_lane.budget.limit_bytes() /
                                        kSecondariesDivisor,
                                    &server.data_lane.budget)},
      rounds_("replicas", kRoundPeriod, [this] { Tend(); }) {}

void Replicas::Follow(absl::string_view table,
                      const std::vector<TableEntry>& entries) {
  // It ends up with the dropped ones, which are freed outside the lock.
  std::map<RegionId, std::shared_ptr<Secondary>> wanted;
  for (const TableEntry& entry : entries) {
    if (!entry.table.enabled) continue;
    for (const RegionRecord& region : entry.regions) {
      const auto mine = std::ranges::find(
          region.secondaries, for_secondaries_.server_name, &ServerId::name);
      if (mine == region.secondaries.end()) continue;
      const RegionId id =
          ReplicaId(region.id, mine - region.secondaries.begin() + 1);
      std::shared_ptr<Secondary>& secondary = wanted[id] = FindSecondary(id);
      if (secondary == nullptr) {
        secondary = std::make_shared<Secondary>(for_secondaries_, entry.name(),
                                                id, region.place.range);
      }
      secondary->SetPrimary(region);
    }
  }
  if (!wanted.empty()) rounds_.Wake();

  const MutexLock lock(mu_);
  if (stopped_) return;
  for (const auto& [id, secondary] : secondaries_) {
    if (!table.empty() && secondary->table() != table) wanted[id] = secondary;
  }
  secondaries_.swap(wanted);
}

void Replicas::Lead(const std::vector<TableEntry>& entries) {
  const Cork cork;
  const MutexLock leading(leading_mu_);
  if (stopped_) return;
  for (const TableEntry& entry : entries) {
    for (const RegionRecord& region : entry.regions) {
      std::shared_ptr<HostedRegion> hosted = server_.regions.Find(region.id);
      const bool wanted =
          !region.secondaries.empty() && hosted != nullptr && hosted->serving();
      std::shared_ptr<Feed> feed = FindFeed(region.id);
      if (feed != nullptr && (!wanted || &feed->hosted() != hosted.get())) {
        EndFeed(region.id);
        feed = nullptr;
      }
      if (!wanted) continue;
      if (feed == nullptr) {
        feed = std::make_shared<Feed>(for_feeds_, std::move(hosted));
      }
      feed->Admit(region.secondaries);
      const MutexLock lock(mu_);
      feeds_[region.id] = std::move(feed);
    }
  }
}

bool Replicas::Run(Call& call, bool may_block) {
  std::shared_ptr<Secondary> secondary;
  if (std::holds_alternative<FollowRequest>(call.request)) {
    if (const std::shared_ptr<Feed> feed = FindFeed(PrimaryOf(call.region))) {
      if (call.IsPermitted(feed->hosted().table())) {
        feed->Submit(call);
      } else {
        call.Finish();
      }
      return true;
    }
  } else if (!std::holds_alternative<WriteRequest>(call.request)) {
    secondary = FindSecondary(call.region);
  }
  if (secondary == nullptr) {
    call.reply = {
        Outcome::kNotServing,
        absl::UnavailableError(absl::StrCat(
            "the server takes no such call for replica ",
            ReplicaOf(call.region), " of region ", PrimaryOf(call.region)))};
  } else if (!std::exchange(secondary, nullptr)->Read(call, may_block)) {
    return false;
  }
  call.Finish();
  return true;
}

void Replicas::Report(absl::string_view table,
                      std::vector<RegionReport>& to) const {
  const MutexLock lock(mu_);
  for (const auto& [id, secondary] : secondaries_) {
    if (table.empty() || secondary->table() == table) {
      to.push_back(secondary->Report());
    }
  }
}

void Replicas::Stop() {
  rounds_.Stop();
  std::map<RegionId, std::shared_ptr<Feed>> feeds;
  std::map<RegionId, std::shared_ptr<Secondary>> secondaries;
  {
    const MutexLock leading(leading_mu_);
    const MutexLock lock(mu_);
    if (stopped_.exchange(true)) return;
    feeds.swap(feeds_);
    secondaries.swap(secondaries_);
  }
  for (const auto& [region, feed] : feeds) feed->Close();
  for_secondaries_.inbox->Close();
  for_feeds_.flushers.Shutdown();
  for_feeds_.senders.Shutdown();
}

void Replicas::Tend() {
  std::map<RegionId, std::shared_ptr<Feed>> feeds;
  std::map<RegionId, std::shared_ptr<Secondary>> secondaries;
  {
    const MutexLock lock(mu_);
    feeds = feeds_;
    secondaries = secondaries_;
  }
  const Cork cork;
  for (const auto& [id, secondary] : secondaries) secondary->Tend();
  for (const auto& [region, feed] : feeds) {
    if (feed->hosted().serving()) {
      feed->Serve();
    } else {
      const MutexLock leading(leading_mu_);
      if (FindFeed(region) == feed) EndFeed(region);
    }
  }
}

void Replicas::EndFeed(RegionId region) {
  const std::shared_ptr<Feed> feed = FindFeed(region);
  feed->Close();
  const MutexLock lock(mu_);
  feeds_.erase(region);
}

std::shared_ptr<Feed> Replicas::FindFeed(RegionId region) const {
  const MutexLock lock(mu_);
  const auto found = feeds_.find(region);
  return found == feeds_.end() ? nullptr : found->second;
}

std::shared_ptr<Secondary> Replicas::FindSecondary(RegionId id) const {
  const MutexLock lock(mu_);
  const auto found = secondaries_.find(id);
  return found == secondaries_.end() ? nullptr : found->second;
}

}  // namespace stoa
