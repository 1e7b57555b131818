#include "db/master/gardener.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "db/base/clock.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Rates are averaged over about this long, so that a burst moves nothing.
constexpr absl::Duration kLoadMemory = absl::Minutes(1);

// Regions that move together wait for each other, and each step reads the whole
// table's rows of meta. So a step takes a few, or a share of a large table.
constexpr size_t kLeastStep = 4;
constexpr size_t kStepsPerTable = 100;

// The rest of a table waits for the next survey, so that drains need not.
constexpr absl::Duration kResizeTurn = absl::Seconds(2);

int64_t SplitBytes(const TableEntry& entry, size_t servers) {
  const TableSchema& table = entry.table.schema.table;
  const bool is_narrow = entry.regions.size() < servers;
  return is_narrow && table.flush_bytes < table.split_bytes / 2
             ? 2 * table.flush_bytes
             : table.split_bytes;
}

}  // namespace

absl::Status Gardener::Resize(const Survey& survey) {
  absl::Status status;
  for (const TableEntry& entry : survey.tables) {
    status.Update(ResizeTable(survey, entry));
  }
  return status;
}

absl::Status Gardener::ResizeTable(const Survey& survey,
                                   const TableEntry& entry) {
  const int64_t split_bytes = SplitBytes(entry, survey.servers.size());
  const int64_t merge_bytes =
      std::min(entry.table.schema.table.merge_bytes, split_bytes / 2);
  const std::vector<RegionRecord>& regions = entry.regions;
  size_t count = regions.size();
  absl::Status status;
  const absl::Duration deadline = Uptime() + kResizeTurn;
  for (size_t i = 0; i < regions.size() && Uptime() < deadline; ++i) {
    const RegionReport* const report = survey.Serving(regions[i]);
    if (report == nullptr) continue;
    const RegionReport* const next =
        i + 1 < regions.size() ? survey.Serving(regions[i + 1]) : nullptr;
    if (report->file_bytes > split_bytes) {
      status.Update(mover_.SplitInTheMiddle(entry.name(), regions[i]));
    } else if (next != nullptr && count > survey.servers.size() &&
               report->file_bytes + next->file_bytes < merge_bytes) {
      status.Update(mover_.Merge(entry.name(), regions[i], regions[i + 1]));
      --count;
      ++i;
    }
  }
  return status;
}

void Gardener::MeasureLoad(const Survey& survey) {
  const MutexLock lock(mu_);
  const absl::Duration elapsed = Uptime() - measured_at_;
  if (elapsed <= absl::ZeroDuration()) return;
  measured_at_ += elapsed;
  const double kept = std::exp(-absl::FDivDuration(elapsed, kLoadMemory));
  std::map<RegionId, Load> loads;
  for (const auto& [tenure, report] : survey.reports) {
    Load load = loads_[tenure.region];
    // The count starts again with each tenure, and the rate carries over.
    if (load.tenure == tenure) {
      const auto added = static_cast<double>(report.requests - load.requests);
      load.rate = kept * load.rate +
                  (1 - kept) * added / absl::ToDoubleSeconds(elapsed);
    }
    loads[tenure.region] = {tenure, report.requests, load.rate};
  }
  loads_ = std::move(loads);
}

double Gardener::RateOf(RegionId region) {
  const MutexLock lock(mu_);
  const auto load = loads_.find(region);
  return load == loads_.end() ? 0 : load->second.rate;
}

absl::StatusOr<int64_t> Gardener::Rebalance(const Survey& survey,
                                            Balancing balancing) {
  std::vector<bool> draining;
  std::map<std::string, size_t> numbers;
  std::vector<ServerId> servers;
  for (const Survey::Server& server : survey.servers) {
    if (!server.answered.ok()) continue;
    numbers[server.live.id.name] = servers.size();
    servers.push_back(server.live.id);
    draining.push_back(server.live.draining);
  }
  std::vector<RegionWeight> weights;
  std::vector<const RegionRecord*> records;
  for (size_t table = 0; table < survey.tables.size(); ++table) {
    for (const RegionRecord& region : survey.tables[table].regions) {
      const RegionReport* const report = survey.Serving(region);
      const auto number = numbers.find(region.place.owner.name);
      if (report == nullptr || number == numbers.end()) continue;
      weights.push_back(
          {table, number->second, RateOf(region.id), report->locality()});
      records.push_back(&region);
    }
  }

  const std::vector<size_t> homes = PlanHomes(draining, weights, balancing);
  std::map<size_t, std::vector<Mover::Move>> moves;
  for (size_t i = 0; i < homes.size(); ++i) {
    if (homes[i] == weights[i].server) continue;
    moves[weights[i].table].push_back({*records[i], servers[homes[i]]});
  }
  int64_t moved = 0;
  for (const auto& [table, of_table] : moves) {
    const TableEntry& entry = survey.tables[table];
    const size_t step =
        std::max(kLeastStep, entry.regions.size() / kStepsPerTable);
    for (size_t i = 0; i < of_table.size(); i += step) {
      STOA_RETURN_IF_ERROR(mover_.MoveRegions(
          entry.name(), absl::MakeSpan(of_table).subspan(i, step)));
    }
    moved += std::ssize(of_table);
  }
  STOA_ASSIGN_OR_RETURN(const int64_t metas, DrainMeta(survey));
  return moved + metas;
}

absl::StatusOr<int64_t> Gardener::DrainMeta(const Survey& survey) {
  const auto owner = std::ranges::find_if(survey.servers, [](const auto& each) {
    return each.has_meta && each.live.draining;
  });
  const auto taker = std::ranges::find_if(survey.servers, [](const auto& each) {
    return each.answered.ok() && !each.live.draining;
  });
  if (owner == survey.servers.end() || taker == survey.servers.end()) return 0;
  STOA_ASSIGN_OR_RETURN(const std::vector<TableEntry> meta,
                        catalog_.Read(kMetaTable));
  if (meta[0].regions[0].place.owner != owner->live.id) return 0;
  STOA_RETURN_IF_ERROR(mover_.MoveRegions(
      meta[0].name(), {{meta[0].regions[0], taker->live.id}}));
  return 1;
}

}  // namespace stoa
