#include "db/master/secondaries.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using Tables = std::vector<TableEntry>;

size_t Wanted(const TableEntry& entry) {
  return entry.table.enabled ? entry.table.schema.table.replicas - 1 : 0;
}

bool HasOrWantsAny(const TableEntry& entry) {
  return Wanted(entry) > 0 ||
         std::ranges::any_of(entry.regions, [](const RegionRecord& region) {
           return !region.secondaries.empty();
         });
}

bool MayHost(const LiveServer& server, const RegionRecord& region) {
  return !server.draining && server.id != region.place.owner;
}

bool MayTake(const LiveServer& server, const RegionRecord& region) {
  return MayHost(server, region) &&
         std::ranges::count(region.secondaries, server.id) == 0;
}

void DropVacantTail(std::vector<ServerId>& secondaries) {
  while (!secondaries.empty() && secondaries.back().name.empty()) {
    secondaries.pop_back();
  }
}

// Takes secondaries off the servers that may not keep them.
bool Vacate(Coordinator& coordinator, Tables& tables) {
  const std::vector<LiveServer> live = coordinator.LiveServers();
  const auto may_stay = [&](const ServerId& id, const RegionRecord& region) {
    const auto server = std::ranges::find(live, id, &LiveServer::id);
    if (server == live.end()) return !coordinator.HasStopped(id.name);
    // Until the primary serves, no other secondary could catch up.
    const bool offline = region.place.log || region.version.revision == 0;
    return MayHost(*server, region) || (offline && !server->draining);
  };
  bool changed = false;
  for (TableEntry& entry : tables) {
    for (RegionRecord& region : entry.regions) {
      for (size_t i = 0; i < region.secondaries.size(); ++i) {
        ServerId& id = region.secondaries[i];
        if (id.name.empty() || (i < Wanted(entry) && may_stay(id, region))) {
          continue;
        }
        id = {};
        changed = true;
      }
      DropVacantTail(region.secondaries);
    }
  }
  return changed;
}

// Of the servers that may take a secondary of the region, that with the lowest
// count; no server if there is none.
ServerId Pick(const std::vector<Survey::Server>& servers,
              const RegionRecord& region, std::map<std::string, int>& counts) {
  ServerId best;
  // Each region starts elsewhere, so that small tables spread too.
  for (size_t i = 0; i < servers.size(); ++i) {
    const LiveServer& next = servers[(region.id + i) % servers.size()].live;
    if (MayTake(next, region) &&
        (best.name.empty() || counts[next.id.name] < counts[best.name])) {
      best = next.id;
    }
  }
  return best;
}

// Gives each vacancy of the regions that the survey saw to the server that has
// the fewest secondaries of that table.
bool Fill(const Survey& survey, Tables& tables) {
  std::set<RegionId> seen;
  for (const TableEntry& entry : survey.tables) {
    if (Wanted(entry) == 0) continue;
    for (const RegionRecord& region : entry.regions) seen.insert(region.id);
  }
  bool changed = false;
  for (TableEntry& entry : tables) {
    std::map<std::string, int> counts;
    for (const RegionRecord& region : entry.regions) {
      for (const ServerId& id : region.secondaries) ++counts[id.name];
    }
    for (RegionRecord& region : entry.regions) {
      if (!seen.contains(region.id) || !region.place.has_owner()) continue;
      region.secondaries.resize(
          std::max(Wanted(entry), region.secondaries.size()));
      for (ServerId& id : region.secondaries) {
        if (!id.name.empty()) continue;
        id = Pick(survey.servers, region, counts);
        ++counts[id.name];
        changed |= !id.name.empty();
      }
      DropVacantTail(region.secondaries);
    }
  }
  return changed;
}

// Whether the servers have the secondaries that meta names and no others, each
// following the region's owner.
struct Agreement {
  explicit Agreement(const Survey& survey) {
    size_t named = 0;
    for (const TableEntry& entry : survey.tables) {
      for (const RegionRecord& region : entry.regions) {
        for (size_t i = 0; i < region.secondaries.size(); ++i) {
          if (region.secondaries[i].name.empty()) continue;
          const RegionReport* const report = survey.Secondary(region, i + 1);
          if (report != nullptr) ++named;
          all_follow &=
              report != nullptr && report->tenure.epoch == region.version.epoch;
        }
      }
    }
    no_others = named == survey.secondaries.size();
  }

  bool all_follow = true;
  bool no_others = true;
};

}  // namespace

absl::Status Secondaries::Converge(absl::string_view table) {
  if (table == kMetaTable || cluster_.is_one_process()) return absl::OkStatus();
  STOA_ASSIGN_OR_RETURN(Tables tables, catalog_.Read(table));
  if (std::ranges::none_of(tables, HasOrWantsAny)) return absl::OkStatus();

  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(CarryOut(table, std::move(tables), [&](Tables& now) {
                         return Vacate(cluster_.coordinator, now);
                       }).status());
  STOA_ASSIGN_OR_RETURN(tables, catalog_.Read(table));
  const auto tell_servers = [&] {
    return cluster_.Reconcile(cluster_.LiveIds(), table);
  };
  // A region that cannot open must not keep others from their secondaries, so
  // it is the survey that decides whether to go on.
  const absl::Status told = tell_servers();
  const Survey survey = Survey::Of(cluster_, std::move(tables), table);
  for (const Survey::Server& server : survey.servers) {
    STOA_RETURN_IF_ERROR(server.answered);
  }
  if (!Agreement(survey).no_others) {
    STOA_RETURN_IF_ERROR(told);
    return absl::AbortedError("a server has yet to drop a secondary");
  }
  STOA_ASSIGN_OR_RETURN(const bool filled,
                        CarryOut(table, survey.tables, [&](Tables& now) {
                          return Fill(survey, now);
                        }));
  return filled ? tell_servers() : told;
}

absl::StatusOr<bool> Secondaries::CarryOut(absl::string_view table, Tables seen,
                                           Plan plan) {
  if (!plan(seen)) return false;
  STOA_RETURN_IF_ERROR(mandate_.Use([&](const MetaEditor& editor) {
    STOA_ASSIGN_OR_RETURN(const Tables before, catalog_.Read(table));
    Tables after = before;
    plan(after);
    for (size_t i = 0; i < before.size(); ++i) {
      STOA_RETURN_IF_ERROR(editor.ReplaceSecondaries(before[i], after[i]));
    }
    return absl::OkStatus();
  }));
  return true;
}

bool Secondaries::AreSettled(const Cluster& cluster, const Survey& survey) {
  const Agreement agreement(survey);
  if (!agreement.all_follow || !agreement.no_others) return false;
  Tables tables;
  std::ranges::copy_if(survey.tables, std::back_inserter(tables),
                       HasOrWantsAny);
  return !Vacate(cluster.coordinator, tables) && !Fill(survey, tables);
}

std::vector<std::string> ProblemsOfSecondaries(const Survey& survey,
                                               const TableEntry& entry,
                                               const RegionRecord& region) {
  const bool has_taker =
      std::ranges::any_of(survey.servers, [&](const Survey::Server& server) {
        return MayTake(server.live, region);
      });
  std::vector<std::string> problems;
  for (size_t replica = 1; replica <= Wanted(entry); ++replica) {
    if (replica > region.secondaries.size() ||
        region.secondaries[replica - 1].name.empty()) {
      if (!has_taker) continue;
      problems.push_back(
          absl::StrCat("replica ", replica, " has no server yet"));
      continue;
    }
    const RegionReport* const report = survey.Secondary(region, replica);
    if (report != nullptr && report->problem.empty()) continue;
    problems.push_back(absl::StrCat(
        "replica ", replica, " on ", region.secondaries[replica - 1].address,
        ": ", report != nullptr ? report->problem : "it is not open"));
  }
  return problems;
}

}  // namespace stoa
