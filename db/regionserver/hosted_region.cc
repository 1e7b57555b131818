#include "db/regionserver/hosted_region.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "stoa/status.h"

namespace stoa {

HostedRegion::HostedRegion(std::string table, RegionRecord record,
                           const Catalog& catalog, WriteLane& lane,
                           const Lease& lease)
    : table_(std::move(table)),
      identity_{record.id, record.place.range, record.version.epoch},
      log_(record.place.log),
      catalog_(catalog),
      lane_(lane),
      lease_(lease),
      record_(std::move(record)) {}

absl::Status HostedRegion::Open(
    const EngineContext& context,
    const std::shared_ptr<const RegionSchema>& schema) {
  Manifest manifest;
  {
    const MutexLock lock(mu_);
    STOA_ASSIGN_OR_RETURN(manifest, Manifest::Decode(record_.manifest));
  }
  STOA_ASSIGN_OR_RETURN(region_,
                        Region::Open({context, *lane_.wal, lane_.budget, *this,
                                      identity_, schema},
                                     manifest));
  flush_bytes_ = schema->table.flush_bytes;
  stage_ = log_ ? Stage::kOpen : Stage::kReplayed;
  return absl::OkStatus();
}

absl::Status HostedRegion::StartServing() {
  if (log_) STOA_RETURN_IF_ERROR(region_->flusher().Flush());
  {
    const MutexLock lock(mu_);
    record_.place.log.reset();
    STOA_RETURN_IF_ERROR(CommitLocked(record_.manifest));
  }
  has_served_ = true;
  stage_ = Stage::kServing;
  set_failure(absl::OkStatus());
  return absl::OkStatus();
}

void HostedRegion::ApplySchema(
    const std::shared_ptr<const RegionSchema>& schema) {
  if (region_ == nullptr) return;
  region_->ApplySchema(schema);
  flush_bytes_ = schema->table.flush_bytes;
}

void HostedRegion::Tidy() {
  if (serving() && region_->flusher().Flush().ok()) {
    region_->compactor().RunQuick().IgnoreError();
  }
}

absl::Status HostedRegion::Release() {
  set_failure(absl::OkStatus());
  stage_ = Stage::kClosing;
  if (region_ != nullptr) STOA_RETURN_IF_ERROR(region_->Close());
  const MutexLock lock(mu_);
  record_.place.owner = {};
  return CommitLocked(record_.manifest);
}

void HostedRegion::Abandon() {
  stage_ = Stage::kClosing;
  if (region_ != nullptr) region_->Abandon();
}

absl::Status HostedRegion::Named(const absl::Status& status) const {
  if (status.ok()) return status;
  return WithContext(
      status, absl::StrFormat("table '%s', region %d", table_, identity_.id));
}

RegionReport HostedRegion::Report() const {
  RegionReport report{.tenure = tenure(), .requests = requests_};
  const Stage stage = stage_;
  if (stage == Stage::kServing) {
    const RegionSize size = region_->size();
    report.file_bytes = size.bytes;
    report.local_bytes = size.local_bytes;
  } else if (const absl::Status cause = failure(); !cause.ok()) {
    report.problem = std::string(cause.message());
  } else {
    report.problem = stage == Stage::kClosing ? "it is closing"
                     : log_                   ? "it is replaying a log"
                                              : "it is opening";
  }
  return report;
}

std::optional<uint64_t> HostedRegion::OldestLogFile() const {
  if (!has_served_) return std::nullopt;
  const std::optional<RegionWriter::Backlog> backlog =
      region_->writer().backlog();
  if (!backlog) return std::nullopt;
  return backlog->log_file;
}

bool HostedRegion::HasJustFilled() {
  const bool full = IsFull();
  if (full == was_full_.load(std::memory_order_relaxed)) [[likely]]
    return false;
  was_full_ = full;
  return full;
}

absl::Status HostedRegion::Commit(const Manifest& manifest) {
  const MutexLock lock(mu_);
  // Late upkeep must not change a record that the master is about to assign.
  if (!record_.place.has_owner()) {
    return absl::UnavailableError("the region has been given up");
  }
  return CommitLocked(manifest.Encode());
}

absl::Status HostedRegion::CommitLocked(std::string manifest) {
  // So at most one commit can follow the lease's end. Meta's own record, which
  // is not replaced by a conditional write, relies on that.
  if (!lease_.Holds()) {
    return absl::UnavailableError("the server's lease has lapsed");
  }
  ++record_.version.revision;
  RegionRecord next{record_.id, record_.version, record_.place,
                    std::move(manifest)};
  STOA_RETURN_IF_ERROR(catalog_.Commit(table_, next));
  record_ = std::move(next);
  return absl::OkStatus();
}

}  // namespace stoa
