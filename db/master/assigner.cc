#include "db/master/assigner.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "db/base/parallel.h"
#include "db/catalog/log_folders.h"
#include "db/catalog/meta_root.h"
#include "db/master/spread.h"
#include "db/master/survey.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kRegionsPerCommit = 1024;
constexpr int kMostRaces = 5;
constexpr size_t kFencesAtOnce = 64;
// Each heir of a stopped server reads all of its log. The balancer spreads the
// regions further afterwards.
constexpr size_t kMostHeirs = 4;

// Chooses new owners.
class Heirs {
 public:
  Heirs(std::vector<LiveServer> live, const std::vector<TableEntry>& tables)
      : live_(std::move(live)), spread_(live_, tables) {}

  std::optional<ServerId> Pick(const std::string& table,
                               const RegionRecord& region,
                               const Assigner::Homes& homes) {
    if (const auto home = homes.find(region.id);
        home != homes.end() &&
        std::ranges::count(live_, home->second, &LiveServer::id) > 0) {
      return home->second;
    }
    const std::optional<UnreplayedLog>& log = region.place.log;
    std::set<std::string>* const readers =
        log ? &log_readers_[log->server] : nullptr;
    std::optional<ServerId> heir =
        spread_.Take(table, [readers](const ServerId& server) {
          return readers == nullptr || readers->size() < kMostHeirs ||
                 readers->contains(server.name);
        });
    if (heir && readers != nullptr) readers->insert(heir->name);
    return heir;
  }

 private:
  const std::vector<LiveServer> live_;
  Spread spread_;
  std::map<std::string, std::set<std::string>> log_readers_;
};

// The live servers that answer, if any does. A region that went to one with a
// wrong address would stay offline for as long as that server runs.
std::vector<LiveServer> Candidates(const Cluster& cluster) {
  std::vector<LiveServer> live = cluster.coordinator.LiveServers();
  if (live.size() < 2) return live;
  std::vector<LiveServer> answering;
  for (Survey::Server& server : Survey::Of(cluster, {}, kMetaTable).servers) {
    if (server.answered.ok()) answering.push_back(std::move(server.live));
  }
  return answering.empty() ? live : answering;
}

// Returns those that it has fenced, and says in `failure` why not the others.
std::set<std::string> FenceAll(FileSystem& fs,
                               const std::vector<std::string>& servers,
                               absl::Status& failure) {
  std::vector<absl::Status> results(servers.size());
  failure.Update(InParallel(servers.size(), kFencesAtOnce, [&](size_t i) {
    return results[i] = FenceLogs(fs, servers[i]);
  }));
  std::set<std::string> fenced;
  for (size_t i = 0; i < servers.size(); ++i) {
    if (results[i].ok()) fenced.insert(servers[i]);
  }
  return fenced;
}

absl::Status Store(const Catalog& catalog, const MetaEditor* editor,
                   const std::string& table,
                   absl::Span<const RegionRecord> regions) {
  for (size_t i = 0; i < regions.size(); i += kRegionsPerCommit) {
    if (editor != nullptr) {
      STOA_RETURN_IF_ERROR(
          editor->Assign(table, regions.subspan(i, kRegionsPerCommit)));
    } else {
      RegionRecord root = regions[i];
      root.version = {root.version.epoch + 1};
      STOA_RETURN_IF_ERROR(PublishMetaRoot(catalog.fs(), root));
    }
  }
  return absl::OkStatus();
}

}  // namespace

Assigner::Reservation::Reservation(Assigner& assigner,
                                   std::vector<RegionId> regions)
    : assigner_(assigner), regions_(std::move(regions)) {
  const MutexLock lock(assigner_.mu_);
  for (const RegionId region : regions_) {
    if (assigner_.reserved_.contains(region)) return;
  }
  assigner_.reserved_.insert(regions_.begin(), regions_.end());
  held_ = true;
}

Assigner::Reservation::~Reservation() {
  if (!held_) return;
  const MutexLock lock(assigner_.mu_);
  for (const RegionId region : regions_) assigner_.reserved_.erase(region);
}

absl::Status Assigner::Reservation::status() const {
  return held_
             ? absl::OkStatus()
             : absl::AbortedError("the region is being moved, split or merged");
}

absl::Status Assigner::Converge(absl::string_view table) {
  absl::Status status = ConvergeOnce(table);
  for (int race = 0; race < kMostRaces && absl::IsAborted(status); ++race) {
    status = ConvergeOnce(table);
  }
  if (!status.ok()) doubt(table) = true;
  return status;
}

absl::Status Assigner::ConvergeOnce(absl::string_view table) {
  absl::Status waiting;
  STOA_RETURN_IF_ERROR(Assign(table, {}, waiting).status());
  while (true) {
    absl::Status status = cluster_.Reconcile(cluster_.LiveIds(), table);
    // A server may have finished closing a region that is wanted again.
    STOA_ASSIGN_OR_RETURN(const bool changed, Assign(table, {}, waiting));
    status.Update(waiting);
    if (changed) continue;
    status.Update(secondaries_.Converge(table));
    return status;
  }
}

absl::Status Assigner::Settle(absl::string_view table, const Homes& homes) {
  absl::Status waiting;
  STOA_ASSIGN_OR_RETURN(const bool changed, Assign(table, homes, waiting));
  if (!changed) return absl::AbortedError("the region has changed meanwhile");
  std::vector<ServerId> servers;
  for (const auto& [region, home] : homes) {
    if (std::ranges::count(servers, home) == 0) servers.push_back(home);
  }
  return cluster_.Reconcile(servers, table);
}

absl::StatusOr<bool> Assigner::Assign(absl::string_view table,
                                      const Homes& homes,
                                      absl::Status& waiting) {
  STOA_RETURN_IF_ERROR(mandate_.Check());
  STOA_ASSIGN_OR_RETURN(const std::vector<TableEntry> tables,
                        catalog_.Read(table));
  const Findings findings = Inspect(tables, homes);
  waiting = findings.waiting;
  // A log that cannot be fenced holds up only the regions that need it.
  const std::set<std::string> fenced =
      FenceAll(cluster_.fs, findings.stopped, waiting);
  if (!findings.has_homeless && fenced.empty()) return false;

  const absl::Status status =
      table == kMetaTable ? Rehome(table, homes, fenced, nullptr)
                          : mandate_.Use([&](const MetaEditor& editor) {
                              return Rehome(table, homes, fenced, &editor);
                            });
  STOA_RETURN_IF_ERROR(status);
  return true;
}

Assigner::Findings Assigner::Inspect(const std::vector<TableEntry>& tables,
                                     const Homes& homes) {
  absl::flat_hash_set<std::string> judged;
  for (ServerId& live : cluster_.LiveIds()) judged.insert(std::move(live.name));
  Findings findings;
  for (const TableEntry& entry : tables) {
    for (const RegionRecord& region : entry.regions) {
      findings.has_homeless |= NeedsHome(entry, region, homes);
      const ServerId& owner = region.place.owner;
      if (!region.place.has_owner() || !judged.insert(owner.name).second) {
        continue;
      }
      if (cluster_.coordinator.HasStopped(owner.name)) {
        findings.stopped.push_back(owner.name);
      } else {
        findings.waiting = absl::UnavailableError(absl::StrCat(
            "the lease of the server at ", owner.address, " has yet to end"));
      }
    }
  }
  return findings;
}

// It reads meta afresh: until its fence, an owner could commit and drop logs.
absl::Status Assigner::Rehome(absl::string_view table, const Homes& homes,
                              const std::set<std::string>& fenced,
                              const MetaEditor* editor) {
  // All tables count for the choice, unless regions are waiting for their
  // homes.
  const bool count_all = editor != nullptr && homes.empty();
  STOA_ASSIGN_OR_RETURN(std::vector<TableEntry> tables,
                        catalog_.Read(count_all ? "" : table));
  Heirs heirs(
      homes.empty() ? Candidates(cluster_) : cluster_.coordinator.LiveServers(),
      tables);
  for (TableEntry& entry : tables) {
    if (!table.empty() && entry.name() != table) continue;
    std::vector<RegionRecord> changed;
    for (RegionRecord& region : entry.regions) {
      Placement& place = region.place;
      const bool orphaned = fenced.contains(place.owner.name);
      if (!orphaned && !NeedsHome(entry, region, homes)) continue;
      // An owner serves only after a commit that leaves no log to replay.
      if (orphaned && !place.log && region.version.revision > 0) {
        place.log = {place.owner.name, region.version.epoch};
      }
      const std::optional<ServerId> heir =
          entry.table.enabled ? heirs.Pick(entry.name(), region, homes)
                              : ServerId();
      if (!heir) return absl::UnavailableError("no region server is alive");
      place.owner = *heir;
      changed.push_back(std::move(region));
    }
    STOA_RETURN_IF_ERROR(Store(catalog_, editor, entry.name(), changed));
  }
  return absl::OkStatus();
}

bool Assigner::NeedsHome(const TableEntry& entry, const RegionRecord& region,
                         const Homes& homes) {
  if (region.place.has_owner() || !entry.table.enabled) return false;
  const MutexLock lock(mu_);
  return !reserved_.contains(region.id) || homes.contains(region.id);
}

}  // namespace stoa
