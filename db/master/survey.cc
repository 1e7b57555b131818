#include "db/master/survey.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa {

Survey Survey::Of(const Cluster& cluster, std::vector<TableEntry> tables,
                  absl::string_view table) {
  Survey survey{std::move(tables)};
  std::vector<ServerId> ids;
  for (LiveServer& live : cluster.coordinator.LiveServers()) {
    ids.push_back(live.id);
    survey.servers.push_back({std::move(live)});
  }
  std::vector<absl::StatusOr<ServerReport>> answers(ids.size());
  cluster
      .OnEach(ids,
              [&](RegionHost& host, size_t i) {
                answers[i] = host.Report(table);
                return answers[i].status();
              })
      .IgnoreError();
  for (size_t i = 0; i < ids.size(); ++i) {
    survey.servers[i].answered = answers[i].status();
    if (!answers[i].ok()) continue;
    survey.file_releases += answers[i]->file_releases;
    for (RegionReport& report : answers[i]->regions) {
      if (report.tenure.region == kMetaRegion) {
        survey.servers[i].has_meta = report.problem.empty();
      } else if (const RegionId id = report.tenure.region; ReplicaOf(id) != 0) {
        survey.secondaries[{ids[i].name, id}] = std::move(report);
      } else {
        survey.reports[report.tenure] = std::move(report);
      }
    }
  }
  return survey;
}

absl::StatusOr<Survey> Survey::Take(const Cluster& cluster,
                                    const Catalog& catalog) {
  STOA_ASSIGN_OR_RETURN(std::vector<TableEntry> tables, catalog.Read(""));
  return Of(cluster, std::move(tables));
}

const RegionReport* Survey::Serving(const RegionRecord& region) const {
  const auto report = reports.find({region.id, region.version.epoch});
  return report != reports.end() && report->second.problem.empty()
             ? &report->second
             : nullptr;
}

const RegionReport* Survey::Secondary(const RegionRecord& region,
                                      size_t replica) const {
  const auto report = secondaries.find(
      {region.secondaries[replica - 1].name, ReplicaId(region.id, replica)});
  return report != secondaries.end() ? &report->second : nullptr;
}

std::string Survey::Problem(const TableEntry& entry,
                            const RegionRecord& region) const {
  const ServerId& owner = region.place.owner;
  if (!region.place.has_owner()) {
    return entry.table.enabled ? "it has no server yet" : "";
  }
  if (!entry.table.enabled) return "it has yet to close on " + owner.address;
  if (const auto report = reports.find({region.id, region.version.epoch});
      report != reports.end()) {
    return report->second.problem;
  }
  const auto server = std::ranges::find_if(
      servers, [&](const Server& each) { return each.live.id == owner; });
  if (server == servers.end()) {
    return absl::StrCat("its server at ", owner.address, " is gone");
  }
  if (server->answered.ok()) return "it has yet to open on " + owner.address;
  return absl::StrCat("its server does not answer: ",
                      server->answered.message());
}

bool Survey::IsSettled() const {
  size_t owned = 0;
  for (const TableEntry& entry : tables) {
    for (const RegionRecord& region : entry.regions) {
      if (!Problem(entry, region).empty()) return false;
      if (region.place.has_owner()) ++owned;
    }
  }
  return owned == reports.size();
}

}  // namespace stoa
