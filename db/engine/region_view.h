#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "db/base/mutex.h"
#include "db/engine/memstore/memstore.h"
#include "db/engine/region_schema.h"
#include "db/engine/store_file.h"

namespace stoa {

// The cells of one family. Of any one row, each part holds only later writes
// than those after it.
struct Store {
  std::shared_ptr<MemStore> active;
  std::shared_ptr<const MemStore> frozen;  // Being flushed; otherwise null.
  StoreFiles files;

  bool MayHaveMarkersOrTags() const;
};

// Where a region's cells are at one moment. Whoever holds a view can read them
// all, whatever flushes and compactions do meanwhile.
struct RegionView {
  std::shared_ptr<const RegionSchema> schema;
  std::vector<Store> stores;  // One for each family of the schema.
  Sequence flushed = 0;       // The files hold every write up to this one.

  static RegionView Empty(std::shared_ptr<const RegionSchema> schema,
                          MemoryBudget& budget);

  // Null if that family has been dropped.
  Store* StoreOf(absl::string_view family, uint64_t since);
  Store* StoreOf(const StoreFileEntry& file) {
    return StoreOf(file.family, file.family_since);
  }
};

// Holds a region's newest view. Thread-safe.
class CurrentView {
 public:
  explicit CurrentView(RegionView view)
      : view_(std::make_shared<const RegionView>(std::move(view))) {}

  std::shared_ptr<const RegionView> Get() const ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    return view_;
  }

  // Publishes a changed copy. `change` must be quick, and take no lock.
  void Update(absl::FunctionRef<void(RegionView&)> change)
      ABSL_LOCKS_EXCLUDED(mu_) {
    std::shared_ptr<const RegionView> old;  // Freed outside the lock.
    const MutexLock lock(mu_);
    auto next = std::make_shared<RegionView>(*view_);
    change(*next);
    old = std::exchange(view_, std::move(next));
  }

 private:
  mutable Mutex mu_;  // Innermost.
  std::shared_ptr<const RegionView> view_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
