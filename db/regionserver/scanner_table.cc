#include "db/regionserver/scanner_table.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "db/base/clock.h"

namespace stoa {
namespace {

constexpr size_t kMaxScanners = 2048;

}  // namespace

bool OpenScanner::MustYieldMemory() const {
  if (region->lane().shortages == shortages) return false;
  const std::shared_ptr<const RegionView> now = region->region().view();
  absl::flat_hash_set<const MemStore*> unflushed;
  for (const Store& store : now->stores) {
    unflushed.insert({store.active.get(), store.frozen.get()});
  }
  const auto is_flushed = [&](const MemStore* cells) {
    return cells != nullptr && !cells->empty() && !unflushed.contains(cells);
  };
  return std::ranges::any_of(scanner->view().stores, [&](const Store& store) {
    return is_flushed(store.active.get()) || is_flushed(store.frozen.get());
  });
}

// Here and below, scanners are freed outside the lock: one may be the last to
// hold a whole MemStore.
uint64_t ScannerTable::Park(OpenScanner scanner) {
  scanner.parked_at = Uptime();
  decltype(parked_)::node_type evicted;
  const MutexLock lock(mu_);
  if (parked_.size() == kMaxScanners)
    evicted = parked_.extract(parked_.begin());
  if (scanner.id == 0) scanner.id = next_id_++;
  const uint64_t id = scanner.id;
  parked_.emplace(id, std::move(scanner));
  return id;
}

std::optional<OpenScanner> ScannerTable::Take(uint64_t id) {
  const MutexLock lock(mu_);
  auto node = parked_.extract(id);
  if (node.empty()) return std::nullopt;
  return std::move(node.mapped());
}

void ScannerTable::DropIf(
    absl::FunctionRef<bool(const OpenScanner&)> unwanted) {
  std::vector<decltype(parked_)::node_type> dropped;
  const MutexLock lock(mu_);
  for (auto it = parked_.begin(); it != parked_.end();) {
    const auto current = it++;
    if (unwanted(current->second)) dropped.push_back(parked_.extract(current));
  }
}

}  // namespace stoa
