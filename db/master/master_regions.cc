// The master's answers to what operators ask of regions and servers.

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "db/catalog/meta_rows.h"
#include "db/master/checker.h"
#include "db/master/master.h"
#include "db/master/spread.h"
#include "db/master/statuses.h"
#include "db/master/table_changes.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::StatusOr<size_t> IndexOf(const TableEntry& entry, RegionId id) {
  const auto region = std::ranges::find(entry.regions, id, &RegionRecord::id);
  if (region != entry.regions.end()) return region - entry.regions.begin();
  return absl::NotFoundError(
      absl::StrCat("table '", entry.name(), "' has no region ", id));
}

std::vector<Tenure> TenuresOf(const TableEntry& entry) {
  std::vector<Tenure> tenures;
  tenures.reserve(entry.regions.size());
  for (const RegionRecord& region : entry.regions) {
    // No tenure has the epoch 0.
    tenures.push_back(
        {region.id, region.place.has_owner() ? region.version.epoch : 0});
  }
  return tenures;
}

}  // namespace

absl::Status Master::Flush(absl::string_view table) {
  return OnEachServer(table, [](RegionHost& host, absl::string_view name) {
    return host.Flush(name);
  });
}

absl::Status Master::Compact(absl::string_view table, Compaction kind) {
  absl::Status status =
      OnEachServer(table, [kind](RegionHost& host, absl::string_view name) {
        return host.Compact(name, kind);
      });
  upkeep_->Collect();
  return status;
}

absl::Status Master::Split(absl::string_view table, absl::string_view key) {
  if (key.empty()) return SplitEachRegion(table);
  STOA_RETURN_IF_ERROR(RangesBetween({std::string(key)}).status());
  bool tried = false;
  return WithEnabledTable(table, [&](const TableEntry& entry) {
    const RegionRecord& region =
        *std::ranges::find_if(entry.regions, [&](const RegionRecord& each) {
          return each.place.range.Contains(key);
        });
    if (region.place.range.start != key) {
      tried = true;
      return mover_.Split(entry.name(), region, std::string(key));
    }
    if (tried) return assigner_.Converge(entry.name());
    return absl::AlreadyExistsError(absl::StrCat(
        "region ", region.id, " starts at '", Printable(key), "' already"));
  });
}

absl::Status Master::SplitEachRegion(absl::string_view table) {
  STOA_RETURN_IF_ERROR(Flush(table));
  STOA_ASSIGN_OR_RETURN(const TableEntry before, catalog_.Find(table));
  for (const RegionRecord& region : before.regions) {
    if (mover_.SplitInTheMiddle(before.name(), region).ok()) continue;
    STOA_RETURN_IF_ERROR(WithEnabledTable(table, [&](const TableEntry& entry) {
      const absl::StatusOr<size_t> index = IndexOf(entry, region.id);
      return index.ok()
                 ? mover_.SplitInTheMiddle(entry.name(), entry.regions[*index])
                 : absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

absl::Status Master::Merge(absl::string_view table, uint64_t region,
                           uint64_t neighbour) {
  return WithEnabledTable(table, [&](const TableEntry& entry) {
    STOA_ASSIGN_OR_RETURN(const size_t one, IndexOf(entry, region));
    STOA_ASSIGN_OR_RETURN(const size_t other, IndexOf(entry, neighbour));
    const auto [low, high] = std::minmax(one, other);
    if (low + 1 != high) {
      return absl::InvalidArgumentError(absl::StrCat(
          "regions ", region, " and ", neighbour, " are not neighbours"));
    }
    return mover_.Merge(entry.name(), entry.regions[low], entry.regions[high]);
  });
}

absl::Status Master::Move(absl::string_view table, uint64_t region,
                          absl::string_view server) {
  std::optional<ServerId> home;
  if (!server.empty()) {
    STOA_ASSIGN_OR_RETURN(const LiveServer live, FindServer(server));
    if (live.draining) {
      return absl::FailedPreconditionError(
          absl::StrCat("the server at ", server, " is draining"));
    }
    home = live.id;
  }
  return WithEnabledTable(table, [&](const TableEntry& entry) {
    STOA_ASSIGN_OR_RETURN(const size_t index, IndexOf(entry, region));
    const RegionRecord& record = entry.regions[index];
    if (!home) {
      home = Spread(cluster_.coordinator.LiveServers(), {entry})
                 .Take(entry.name(), [&](const ServerId& each) {
                   return each != record.place.owner;
                 });
    }
    if (!home) {
      return absl::FailedPreconditionError("no other server takes regions");
    }
    if (record.place.owner == *home) return assigner_.Converge(entry.name());
    STOA_RETURN_IF_ERROR(FindServer(home->address).status());
    return mover_.MoveRegions(entry.name(), {{record, *home}});
  });
}

absl::Status Master::Drain(absl::string_view server, bool drain) {
  STOA_ASSIGN_OR_RETURN(const LiveServer live, FindServer(server));
  if (drain && std::ranges::none_of(cluster_.coordinator.LiveServers(),
                                    [&](const LiveServer& other) {
                                      return !other.draining &&
                                             other.id != live.id;
                                    })) {
    return absl::FailedPreconditionError("no other server takes regions");
  }
  STOA_RETURN_IF_ERROR(cluster_.host(live.id).SetDraining(drain));
  return mandate_.Persist([&] {
    STOA_ASSIGN_OR_RETURN(const LiveServer now, FindServer(server));
    if (now.draining != drain) {
      return absl::AbortedError("ZooKeeper has yet to show the change");
    }
    if (!drain) return absl::OkStatus();
    STOA_ASSIGN_OR_RETURN(const Survey survey,
                          Survey::Take(cluster_, catalog_));
    STOA_RETURN_IF_ERROR(
        gardener_.Rebalance(survey, Balancing::kDrainOnly).status());
    STOA_ASSIGN_OR_RETURN(const ServerReport left,
                          cluster_.host(live.id).Report(""));
    return left.regions.empty()
               ? assigner_.Converge("")
               : absl::AbortedError(absl::StrCat(
                     "the server still has ", left.regions.size(), " regions"));
  });
}

absl::StatusOr<int64_t> Master::Balance() {
  int64_t moved = 0;
  STOA_RETURN_IF_ERROR(mandate_.Persist([&] {
    STOA_RETURN_IF_ERROR(assigner_.Converge(""));
    STOA_ASSIGN_OR_RETURN(const Survey survey,
                          Survey::Take(cluster_, catalog_));
    if (!survey.IsSettled())
      return absl::AbortedError("regions are on the move");
    STOA_ASSIGN_OR_RETURN(moved, gardener_.Rebalance(survey, Balancing::kFull));
    return absl::OkStatus();
  }));
  return moved;
}

absl::Status Master::SetBalancing(bool on) {
  return Change(
      [on](const MetaEditor& editor) { return editor.SetBalancing(on); });
}

absl::StatusOr<ClusterStatus> Master::DescribeCluster() {
  STOA_ASSIGN_OR_RETURN(const bool balancing, catalog_.IsBalancing());
  STOA_ASSIGN_OR_RETURN(const Survey survey, Survey::Take(cluster_, catalog_));
  return ClusterStatus{cluster_.coordinator.MasterAddress(), balancing,
                       StatusOfServers(survey)};
}

absl::StatusOr<std::vector<std::string>> Master::Check() {
  return FindProblems(cluster_, catalog_);
}

absl::Status Master::WithEnabledTable(
    absl::string_view table,
    absl::FunctionRef<absl::Status(const TableEntry&)> attempt) {
  bool again = false;
  return mandate_.Persist([&] {
    STOA_ASSIGN_OR_RETURN(TableEntry entry, catalog_.Find(table));
    STOA_RETURN_IF_ERROR(meta::CheckEnabled(entry));
    // What holds a region up is a better answer than that it is offline.
    if (std::exchange(again, true)) {
      STOA_RETURN_IF_ERROR(assigner_.Converge(entry.name()));
      STOA_ASSIGN_OR_RETURN(entry, catalog_.Find(table));
    }
    return attempt(entry);
  });
}

absl::Status Master::OnEachServer(
    absl::string_view table,
    absl::FunctionRef<absl::Status(RegionHost&, absl::string_view)> work) {
  return WithEnabledTable(table, [&](const TableEntry& entry) {
    // Regions that are not open, or that change hands, would be passed over.
    const bool settled =
        Survey::Of(cluster_, {entry}, entry.name()).IsSettled();
    STOA_RETURN_IF_ERROR(cluster_.OnEach(
        cluster_.LiveIds(), [&](RegionHost& host, size_t /*index*/) {
          return work(host, entry.name());
        }));
    STOA_ASSIGN_OR_RETURN(const TableEntry after, catalog_.Find(table));
    return settled && TenuresOf(after) == TenuresOf(entry)
               ? absl::OkStatus()
               : absl::AbortedError("the table's regions keep changing");
  });
}

absl::StatusOr<LiveServer> Master::FindServer(absl::string_view address) const {
  std::vector<std::string> addresses;
  for (LiveServer& server : cluster_.coordinator.LiveServers()) {
    if (server.id.address == address) return std::move(server);
    addresses.push_back(std::move(server.id.address));
  }
  return absl::NotFoundError(absl::StrCat(
      "no live region server has the address '", Printable(address),
      "'; there are ", absl::StrJoin(addresses, ", ")));
}

}  // namespace stoa
