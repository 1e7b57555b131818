#include "db/regionserver/scanner_table.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "db/base/clock.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kMaxScanners = 2048;

// A scan that ends within these is answered on the thread that brought it.
constexpr PageLimits kQuickScan = {
    .bytes = 64 << 10, .time = absl::Microseconds(200), .may_block = false};

// Room for the row that takes a page past its size.
constexpr size_t kPageSlackBytes = 16 << 10;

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

std::optional<OpenScanner> ScannerTable::Take(const Call& call) {
  const MutexLock lock(mu_);
  const auto found = parked_.find(std::get<ScanRequest>(call.request).scanner);
  if (found == parked_.end() || found->second.opener != call.permit) {
    return std::nullopt;
  }
  return std::move(parked_.extract(found).mapped());
}

absl::Status ScannerTable::ReadPage(OpenScanner open, const Tuning& tuning,
                                    bool may_block, Call& call) {
  const auto bytes = static_cast<size_t>(
      std::clamp<int64_t>(std::get<ScanRequest>(call.request).page_bytes, 1,
                          tuning.max_page_bytes));
  PageLimits limits =
      may_block ? PageLimits{bytes, tuning.scan_heartbeat} : kQuickScan;
  limits.bytes = std::min(limits.bytes, bytes);

  Reply& reply = call.reply;
  reply.cells.reserve(open.next_page > 0 ? bytes + kPageSlackBytes
                                         : kPageSlackBytes / 2);
  STOA_RETURN_IF_ERROR(
      open.scanner->ReadPage(limits, reply.cells, reply.progress));
  if (reply.progress.state == ScanProgress::State::kMore) {
    ++open.next_page;
    open.opener = call.permit;
    reply.scanner = Park(std::move(open));
  }
  return absl::OkStatus();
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
