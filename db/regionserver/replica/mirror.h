#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/context.h"
#include "db/engine/region_view.h"
#include "db/regionserver/replica/update.h"

namespace stoa {

// A secondary's copy of a region: the primary's files, and in MemStores of its
// own the writes that came after them. For one thread at a time; any number may
// read a view meanwhile, at a position that was taken with it.
class Mirror {
 public:
  // Its MemStores count against `shared`. Both references must outlive it, and
  // it must outlive its views.
  Mirror(const EngineContext& context, MemoryBudget& shared)
      : context_(context),
        shared_(shared),
        budget_(shared.limit_bytes(), &shared) {}

  // Takes the files, and as many whole writes as memory allows. After an error
  // it is still some state that the primary has had.
  absl::Status Apply(const ReplicaUpdate& update);

  // Null before the first update.
  const std::shared_ptr<const RegionView>& view() const { return view_; }
  uint64_t epoch() const { return epoch_; }
  // It has every write up to this one.
  Sequence position() const { return position_; }
  int64_t memory_bytes() const { return budget_.used_bytes(); }
  bool HasRoom() const { return shared_.used_share() < 1; }

  // As in FollowRequest.
  std::vector<uint64_t> FileVersionsInUse();

 private:
  absl::Status Reload(const ReplicaUpdate& update);
  absl::StatusOr<std::shared_ptr<const StoreFile>> OpenOrKeep(
      const StoreFileEntry& entry) const;
  // The part of `cells` that files up to `flushed` lack.
  std::shared_ptr<MemStore> Unflushed(const MemStore& cells, Sequence flushed);

  const EngineContext& context_;
  const MemoryBudget& shared_;
  MemoryBudget budget_;
  std::shared_ptr<const RegionView> view_;
  uint64_t epoch_ = 0;
  Sequence position_ = 0;
  // Those of this epoch, by the version of their files.
  std::map<uint64_t, std::weak_ptr<const RegionView>> views_;
};

}  // namespace stoa
