#include "db/regionserver/reconciler.h"

#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "db/regionserver/log_replay.h"
#include "stoa/status.h"

namespace stoa {

using Stage = HostedRegion::Stage;

absl::Status Reconciler::Reconcile(absl::string_view table) {
  const MutexLock lock(mu_);
  if (stopped_) return absl::UnavailableError("the server has stopped");
  STOA_ASSIGN_OR_RETURN(const std::vector<TableEntry> entries,
                        catalog_.Read(table));

  absl::flat_hash_set<std::pair<RegionId, uint64_t>> mine;
  for (const TableEntry& entry : entries) {
    for (const RegionRecord& record : entry.regions) {
      if (IsMine(record)) mine.emplace(record.id, record.version.epoch);
    }
  }
  for (const std::shared_ptr<HostedRegion>& hosted :
       server_.regions.OfTable(table)) {
    if (!mine.contains({hosted->identity().id, hosted->identity().epoch}))
      Drop(*hosted);
  }

  absl::Status status;
  for (const TableEntry& entry : entries) {
    const auto schema =
        std::make_shared<const RegionSchema>(entry.table.schema);
    for (const RegionRecord& record : entry.regions) {
      if (IsMine(record)) status.Update(Tend(entry, schema, record));
    }
  }
  status.Update(Recover(server_.regions.OfTable(table)));
  return status;
}

absl::Status Reconciler::ReleaseAll() {
  const MutexLock lock(mu_);
  stopped_ = true;
  absl::Status status;
  for (const absl::string_view table : {absl::string_view(), kMetaTable}) {
    for (const std::shared_ptr<HostedRegion>& hosted :
         server_.regions.OfTable(table)) {
      const absl::Status released = hosted->Release();
      // Meta has taken the region away, and the hint has yet to come.
      if (!absl::IsAborted(released)) status.Update(hosted->Named(released));
      Drop(*hosted);
    }
  }
  return status;
}

absl::Status Reconciler::Tend(const TableEntry& entry,
                              const std::shared_ptr<const RegionSchema>& schema,
                              const RegionRecord& record) {
  std::shared_ptr<HostedRegion> hosted = server_.regions.Find(record.id);
  if (hosted == nullptr) {
    hosted = std::make_shared<HostedRegion>(entry.name(), record, catalog_,
                                            server_.lane(LogKindOf(record.id)));
    server_.regions.Add(hosted);
  }
  hosted->ApplySchema(schema);
  // A close, once begun, is finished even if the table has been enabled again.
  if (!entry.table.enabled || hosted->stage() == Stage::kClosing) {
    STOA_RETURN_IF_ERROR(hosted->Named(hosted->Release()));
    Drop(*hosted);
  } else if (hosted->stage() == Stage::kAssigned) {
    hosted->set_failure(hosted->Named(hosted->Open(server_.engine, schema)));
  }
  return absl::OkStatus();
}

absl::Status Reconciler::Recover(const HostedRegions& regions) {
  ReplayLogs(server_.engine.fs, regions);
  absl::Status status;
  for (const std::shared_ptr<HostedRegion>& hosted : regions) {
    if (hosted->stage() == Stage::kReplayed) {
      hosted->set_failure(hosted->Named(hosted->StartServing()));
    }
    status.Update(hosted->failure());
  }
  return status;
}

void Reconciler::Drop(HostedRegion& hosted) {
  hosted.Abandon();
  server_.regions.Remove(hosted);
  server_.scanners.DropIf(
      [&](const OpenScanner& open) { return open.region.get() == &hosted; });
}

}  // namespace stoa
