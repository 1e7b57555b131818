#include "db/master/upkeep.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "db/master/file_collector.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// For files that nobody reports, such as those of a flush that outlived its
// table.
constexpr int kPatrolsBetweenCollections = 60;

bool IsMetaServed(const Cluster& cluster) {
  const std::vector<ServerId> live = cluster.LiveIds();
  const auto owner = std::ranges::find(live, cluster.coordinator.MetaAddress(),
                                       &ServerId::address);
  if (owner == live.end()) return false;
  const absl::StatusOr<ServerReport> report =
      cluster.host(*owner).Report(kMetaTable);
  return report.ok() && !report->regions.empty() &&
         report->regions[0].problem.empty();
}

// Changes when a server releases files, and when a tenure ends.
size_t GarbageMark(const Survey& survey) {
  size_t mark = survey.file_releases;
  for (const auto& [tenure, report] : survey.reports) {
    mark = absl::HashOf(mark, tenure.region, tenure.epoch);
  }
  return mark;
}

}  // namespace

Upkeep::Upkeep(Parts parts)
    : parts_(parts),
      meta_task_("meta-repair", parts.cluster.tuning.maintenance_period,
                 [this] { WatchMeta(); }),
      tables_task_("repair", parts.cluster.tuning.maintenance_period,
                   [this] { Repair(tables_); }),
      patrol_task_("patrol", parts.cluster.tuning.maintenance_period,
                   [this] { Patrol(); }),
      subscription_(parts.cluster.coordinator.Subscribe([this] { Wake(); })) {}

void Upkeep::Wake() {
  meta_.urgent = tables_.urgent = patrol_urgent_ = true;
  for (PeriodicTask* task : {&meta_task_, &tables_task_, &patrol_task_}) {
    task->Wake();
  }
}

void Upkeep::Stop() {
  for (PeriodicTask* task : {&meta_task_, &tables_task_, &patrol_task_}) {
    task->Stop();
  }
}

void Upkeep::Collect() {
  const absl::Status status = CollectFiles(parts_.cluster, parts_.catalog);
  if (status.ok()) return;
  Log(LogLevel::kInfo, "Unused files stay for now: %s", status.message());
  collection_due_ = true;
}

// A call of the last master's can close meta at any time, and whoever then
// reads meta waits long before giving up.
void Upkeep::WatchMeta() {
  if (!parts_.cluster.is_one_process() && !meta_.urgent &&
      parts_.mandate.Check().ok() && !IsMetaServed(parts_.cluster)) {
    parts_.assigner.doubt(kMetaTable) = true;
  }
  Repair(meta_);
}

void Upkeep::Repair(Repairs& repairs) {
  std::atomic<bool>& doubt = parts_.assigner.doubt(repairs.table);
  const bool urgent = repairs.urgent.exchange(false);
  if (!urgent && !(doubt && repairs.pause.IsOver())) return;
  // Winning the election is a change in the cluster too.
  if (absl::IsUnavailable(parts_.mandate.Check())) return;

  doubt = false;
  absl::Status status;
  if (repairs.table != kMetaTable) {
    // A change that has failed, or one of the last master, may be about to
    // land.
    status = parts_.mandate.Use(
        [](const MetaEditor& /*unused*/) { return absl::OkStatus(); });
  }
  if (status.ok()) status = parts_.assigner.Converge(repairs.table);

  if (status.message() != repairs.last_complaint) {
    repairs.last_complaint = std::string(status.message());
    const char* const what = repairs.table.empty() ? "every region" : "meta";
    if (status.ok()) {
      Log(LogLevel::kInfo, "Now %s is served as it should be", what);
    } else {
      Log(LogLevel::kWarning, "Trying to have %s served: %s", what,
          status.message());
    }
  }
  (status.ok() ? collection_due_ : doubt) = true;
  repairs.pause.Record(status.ok(),
                       parts_.cluster.tuning.maintenance_period / 4);
}

void Upkeep::Patrol() {
  const bool urgent = patrol_urgent_.exchange(false);
  if ((!urgent && !surveys_.IsDue()) || !parts_.mandate.Check().ok()) return;
  absl::Duration start = Uptime();
  const absl::StatusOr<Survey> survey =
      Survey::Take(parts_.cluster, parts_.catalog);
  if (!survey.ok()) {
    parts_.assigner.doubt(kMetaTable) = true;
    return;
  }
  // Time spent waiting for a recovery says nothing of the cluster's size.
  surveys_.Took(
      std::min(Uptime() - start, parts_.cluster.tuning.maintenance_period / 2));
  if (!survey->IsSettled() ||
      !Secondaries::AreSettled(parts_.cluster, *survey)) {
    parts_.assigner.doubt("") = true;
  }
  parts_.gardener.MeasureLoad(*survey);
  if (urgent || tending_pause_.IsOver()) {
    const absl::Status status = Tend(*survey);
    if (!status.ok()) {
      Log(LogLevel::kInfo, "Regions stay as they are for now: %s",
          status.message());
    }
    tending_pause_.Record(status.ok(),
                          parts_.cluster.tuning.maintenance_period / 4);
  }

  const size_t mark = GarbageMark(*survey);
  if (std::exchange(garbage_mark_, mark) != mark ||
      ++patrols_ % kPatrolsBetweenCollections == 0) {
    collection_due_ = true;
  }
  if (collections_.IsDue() && collection_due_.exchange(false)) {
    start = Uptime();
    Collect();
    collections_.Took(std::min(Uptime() - start,
                               5 * parts_.cluster.tuning.maintenance_period));
  }
}

absl::Status Upkeep::Tend(const Survey& survey) {
  absl::Status status;
  if (survey.servers.size() > 1) {
    STOA_ASSIGN_OR_RETURN(const bool balancing, parts_.catalog.IsBalancing());
    // Regions that are about to open somewhere would upset any plan.
    const absl::StatusOr<int64_t> moved = parts_.gardener.Rebalance(
        survey, balancing && survey.IsSettled() ? Balancing::kFull
                                                : Balancing::kDrainOnly);
    if (moved.value_or(0) > 0) {
      Log(LogLevel::kInfo, "Moved %d regions", *moved);
      return absl::OkStatus();
    }
    status = moved.status();
  }
  status.Update(parts_.gardener.Resize(survey));
  return status;
}

}  // namespace stoa
