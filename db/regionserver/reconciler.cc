#include "db/regionserver/reconciler.h"

#include <memory>
#include <set>

#include "db/base/parallel.h"
#include "db/regionserver/log_replay.h"
#include "db/regionserver/replica/replicas.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Opening and closing mostly wait for the file system and for meta.
constexpr size_t kThreads = 16;

using Stage = HostedRegion::Stage;

}  // namespace

absl::Status Reconciler::Reconcile(absl::string_view table) {
  const MutexLock lock(mu_);
  if (stopped_) return absl::UnavailableError("the server has stopped");
  STOA_ASSIGN_OR_RETURN(std::vector<TableEntry> entries, catalog_.Read(table));
  if (replicas_ != nullptr) replicas_->Follow(table, entries);
  for (TableEntry& entry : entries) {
    std::erase_if(entry.regions, [this](const RegionRecord& record) {
      return record.place.owner.name != server_name_;
    });
  }
  DropOthers(table, entries);

  std::vector<Opening> openings;
  HostedRegions unwanted;
  for (const TableEntry& entry : entries) {
    const auto schema =
        std::make_shared<const RegionSchema>(entry.table.schema);
    for (const RegionRecord& record : entry.regions) {
      std::shared_ptr<HostedRegion> hosted = FindOrAdd(entry.name(), record);
      hosted->ApplySchema(schema);
      // A close, once begun, is finished even if the region is wanted again.
      if (!entry.table.enabled || hosted->stage() == Stage::kClosing) {
        unwanted.push_back(std::move(hosted));
      } else if (!hosted->serving()) {
        openings.push_back({std::move(hosted), schema});
      }
    }
  }
  absl::Status status = Close(unwanted);
  status.Update(Open(openings));
  if (replicas_ != nullptr) replicas_->Lead(entries);
  return status;
}

absl::Status Reconciler::Release(const std::vector<Tenure>& tenures) {
  HostedRegions regions;
  for (const Tenure& tenure : tenures) {
    std::shared_ptr<HostedRegion> hosted = server_.regions.Find(tenure.region);
    if (hosted != nullptr && hosted->tenure() == tenure &&
        LogKindOf(tenure.region) == kind_) {
      regions.push_back(std::move(hosted));
    }
  }
  if (regions.empty()) return absl::OkStatus();
  // Writes go on during these flushes. The second is short, and leaves the one
  // that they must wait for next to nothing.
  for (int pass = 0; pass < 2; ++pass) {
    STOA_RETURN_IF_ERROR(InParallel(regions.size(), kThreads, [&](size_t i) {
      HostedRegion& hosted = *regions[i];
      return hosted.serving() ? hosted.Named(hosted.region().flusher().Flush())
                              : absl::OkStatus();
    }));
  }
  const MutexLock lock(mu_);
  std::erase_if(regions, [this](const std::shared_ptr<HostedRegion>& hosted) {
    return server_.regions.Find(hosted->identity().id) != hosted;
  });
  return Close(regions);
}

absl::Status Reconciler::ReleaseAll() {
  const MutexLock lock(mu_);
  const HostedRegions regions = StopTakingRegions();
  return InParallel(regions.size(), kThreads, [&](size_t i) {
    HostedRegion& hosted = *regions[i];
    hosted.Tidy();
    const absl::Status status = hosted.Release();
    Drop(hosted);
    // Meta has taken the region away, and the hint has yet to come.
    return absl::IsAborted(status) ? absl::OkStatus() : hosted.Named(status);
  });
}

void Reconciler::AbandonAll() {
  const MutexLock lock(mu_);
  for (const std::shared_ptr<HostedRegion>& hosted : StopTakingRegions()) {
    Drop(*hosted);
  }
}

void Reconciler::DropOthers(absl::string_view table,
                            const std::vector<TableEntry>& entries) {
  std::set<Tenure> mine;
  for (const TableEntry& entry : entries) {
    for (const RegionRecord& record : entry.regions) {
      mine.insert({record.id, record.version.epoch});
    }
  }
  for (const std::shared_ptr<HostedRegion>& hosted :
       server_.regions.OfTable(table)) {
    if (!mine.contains(hosted->tenure())) Drop(*hosted);
  }
}

std::shared_ptr<HostedRegion> Reconciler::FindOrAdd(
    const std::string& table, const RegionRecord& record) {
  std::shared_ptr<HostedRegion> hosted = server_.regions.Find(record.id);
  if (hosted == nullptr) {
    hosted = std::make_shared<HostedRegion>(table, record, catalog_,
                                            server_.lane(kind_),
                                            server_.membership->lease());
    server_.regions.Add(hosted);
  }
  return hosted;
}

absl::Status Reconciler::Open(const std::vector<Opening>& openings) {
  HostedRegions regions;
  regions.reserve(openings.size());
  for (const Opening& opening : openings) regions.push_back(opening.hosted);
  // Those without a log do not wait for the others' replay.
  InParallel(regions.size(), kThreads, [&](size_t i) {
    HostedRegion& hosted = *regions[i];
    if (hosted.stage() == Stage::kAssigned) {
      hosted.set_failure(
          hosted.Named(hosted.Open(server_.engine, openings[i].schema)));
    }
    return ServeIfReplayed(hosted);
  }).IgnoreError();
  std::erase_if(regions, [](const auto& hosted) { return hosted->serving(); });
  ReplayLogs(server_.engine.fs, regions);
  return InParallel(regions.size(), kThreads,
                    [&](size_t i) { return ServeIfReplayed(*regions[i]); });
}

absl::Status Reconciler::ServeIfReplayed(HostedRegion& hosted) {
  if (hosted.stage() == Stage::kReplayed) {
    hosted.set_failure(hosted.Named(hosted.StartServing()));
    if (hosted.serving() && kind_ == LogKind::kMeta) {
      server_.membership->AnnounceMeta(hosted.identity().epoch);
    }
  }
  return hosted.failure();
}

absl::Status Reconciler::Close(const HostedRegions& regions) {
  return InParallel(regions.size(), kThreads, [&](size_t i) {
    HostedRegion& hosted = *regions[i];
    STOA_RETURN_IF_ERROR(hosted.Named(hosted.Release()));
    Drop(hosted);
    return absl::OkStatus();
  });
}

HostedRegions Reconciler::StopTakingRegions() {
  stopped_ = true;
  return server_.regions.OfTable(kind_ == LogKind::kMeta ? kMetaTable : "");
}

void Reconciler::Drop(HostedRegion& hosted) {
  hosted.Abandon();
  server_.regions.Remove(hosted);
  server_.scanners.DropIf(
      [&](const OpenScanner& open) { return open.region.get() == &hosted; });
}

}  // namespace stoa
