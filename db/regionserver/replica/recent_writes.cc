#include "db/regionserver/replica/recent_writes.h"

#include <algorithm>
#include <utility>

namespace stoa {
namespace {

constexpr size_t kMessageBytes = 1 << 20;
// Room for the head of a record that has no retry record.
constexpr size_t kHeadBytes = 32;

int64_t CostOf(const std::string& record) {
  constexpr int64_t kOverheadBytes = 96;
  return static_cast<int64_t>(record.capacity()) + kOverheadBytes;
}

}  // namespace

RecentWrites::RecentWrites(std::shared_ptr<Memory> memory)
    : memory_(std::move(memory)) {
  ++memory_->users;
}

RecentWrites::~RecentWrites() {
  memory_->budget.Release(bytes_);
  --memory_->users;
}

void RecentWrites::OnWrite(const LogRecord& record, Sequence last) {
  const absl::string_view cells = record.cells.bytes();
  auto bytes = std::make_shared<std::string>();
  bytes->reserve(kHeadBytes + cells.size());
  LogRecord{.sequence = record.sequence,
            .schema_version = record.schema_version}
      .AppendHead(*bytes);
  bytes->append(cells.data(), cells.size());

  MemoryBudget& budget = memory_->budget;
  const MutexLock lock(mu_);
  if (complete_after_ == kNever) complete_after_ = record.sequence - 1;
  bytes_ += CostOf(*bytes);
  budget.Charge(CostOf(*bytes));
  writes_.push_back({last, std::move(bytes)});
  while (budget.used_bytes() > budget.limit_bytes() &&
         bytes_ > budget.limit_bytes() / memory_->users) {
    ForgetOldest();
  }
}

void RecentWrites::OnVisible() {
  const MutexLock lock(mu_);
  if (wake_ != nullptr) std::exchange(wake_, nullptr)();
}

std::optional<RecentWrites::Records> RecentWrites::Read(Sequence after,
                                                        Sequence up_to) const {
  Records records;
  if (after >= up_to) return records;
  const MutexLock lock(mu_);
  if (after < complete_after_) return std::nullopt;
  size_t bytes = 0;
  for (auto write = std::ranges::upper_bound(writes_, after, {}, &Write::last);
       write != writes_.end() && write->last <= up_to && bytes < kMessageBytes;
       ++write) {
    records.push_back(write->record);
    bytes += write->record->size();
  }
  return records;
}

void RecentWrites::ForgetUpTo(Sequence last) {
  const MutexLock lock(mu_);
  while (!writes_.empty() && writes_.front().last <= last) ForgetOldest();
}

void RecentWrites::WakeOnce(absl::AnyInvocable<void()> wake) {
  const MutexLock lock(mu_);
  wake_ = std::move(wake);
}

void RecentWrites::ForgetOldest() {
  const int64_t cost = CostOf(*writes_.front().record);
  bytes_ -= cost;
  memory_->budget.Release(cost);
  complete_after_ = writes_.front().last;
  writes_.pop_front();
}

}  // namespace stoa
