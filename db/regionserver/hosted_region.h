#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/base/shared_status.h"
#include "db/catalog/catalog.h"
#include "db/coord/lease.h"
#include "db/engine/region.h"
#include "db/protocol/region_host.h"
#include "db/regionserver/write_lane.h"

namespace stoa {

// A region for as long as this server owns it in one epoch: its storage, and
// its record in meta. Thread-safe, but one thread at a time takes it through
// its stages. A step that fails may be tried again.
class HostedRegion final : private ManifestSink {
 public:
  enum class Stage : uint8_t {
    kAssigned,
    kOpen,      // Its files are. The last owner's log comes next.
    kReplayed,  // All of that is in memory or in files.
    kServing,
    kClosing,
  };

  HostedRegion(std::string table, RegionRecord record, const Catalog& catalog,
               WriteLane& lane, const Lease& lease);

  const std::string& table() const { return table_; }
  const RegionIdentity& identity() const { return identity_; }
  Tenure tenure() const { return {identity_.id, identity_.epoch}; }
  const std::optional<UnreplayedLog>& log() const { return log_; }
  WriteLane& lane() const { return lane_; }
  Stage stage() const { return stage_; }
  bool serving() const { return stage_ == Stage::kServing; }
  // Once Open has succeeded.
  Region& region() const { return *region_; }

  absl::Status Open(const EngineContext& context,
                    const std::shared_ptr<const RegionSchema>& schema);
  void MarkReplayed() { stage_ = Stage::kReplayed; }
  // Makes what was replayed durable, and gives up the log that it came from.
  // Its commit also tells the master that this server's log matters from now
  // on.
  absl::Status StartServing() ABSL_LOCKS_EXCLUDED(mu_);
  void ApplySchema(const std::shared_ptr<const RegionSchema>& schema);
  // Flushes and runs the quick compactions, as far as that works. A process
  // that lives for just a few writes would otherwise leave ever more small
  // files.
  void Tidy();
  // Flushes, and tells meta that the region has no owner.
  absl::Status Release() ABSL_LOCKS_EXCLUDED(mu_);
  // Stops all work, and leaves meta as it is.
  void Abandon();

  // Why the region has not come to serve, for its callers; OK if it may yet.
  absl::Status failure() const { return failure_.Get(); }
  void set_failure(const absl::Status& failure) { failure_.Set(failure); }

  // The status, with the names of the region and its table.
  absl::Status Named(const absl::Status& status) const;

  RegionReport Report() const;
  int64_t requests() const { return requests_; }
  // Cheap, at the price of missing some that come at once.
  void CountRequest() {
    requests_.store(requests_.load(std::memory_order_relaxed) + 1,
                    std::memory_order_relaxed);
  }

  // The first file of this server's log that the region needs, if any.
  std::optional<uint64_t> OldestLogFile() const;

  // True once for each time that the MemStores pass the table's flush size.
  bool HasJustFilled();
  bool IsFull() const {
    return region_->writer().active_bytes() >= flush_bytes_;
  }

  // See Admission. It rises as the fullest store passes Tuning::blocking_files.
  double file_pressure() const { return file_pressure_; }
  void set_file_pressure(double pressure) { file_pressure_ = pressure; }

 private:
  absl::Status Commit(const Manifest& manifest) override
      ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status CommitLocked(std::string manifest)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  const std::string table_;
  const RegionIdentity identity_;
  const std::optional<UnreplayedLog> log_;
  const Catalog& catalog_;
  WriteLane& lane_;
  const Lease& lease_;
  std::atomic<Stage> stage_ = Stage::kAssigned;
  std::atomic<bool> has_served_ = false;
  std::atomic<int64_t> flush_bytes_ = 0;
  std::atomic<bool> was_full_ = false;
  std::atomic<double> file_pressure_ = 0;
  std::atomic<int64_t> requests_ = 0;

  Mutex mu_;  // Held across a commit.
  // With the last manifest that meta is known to have taken.
  RegionRecord record_ ABSL_GUARDED_BY(mu_);

  SharedStatus failure_;

  std::unique_ptr<Region> region_;
};

}  // namespace stoa
