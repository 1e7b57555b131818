#include "db/engine/write/region_writer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/latch.h"
#include "db/engine/write/edit_resolver.h"
#include "db/engine/write/validate.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Larger writes are left to threads that nobody else waits for.
constexpr int64_t kQuickWriteBytes = 256 << 10;

Durability Effective(Durability call, Durability table) {
  if (call != Durability::kDefault) return call;
  return table != Durability::kDefault ? table : Durability::kFsyncWal;
}

}  // namespace

// An answer that waits for its turn in the log. Deletes itself.
class RegionWriter::Commit final : public Wal::Waiter {
 public:
  Commit(std::shared_ptr<std::atomic<Sequence>> read_point, Sequence sequence,
         WriteAnswer answer, Done done, std::shared_ptr<WriteTap> tap = nullptr)
      : read_point_(std::move(read_point)),
        sequence_(sequence),
        answer_(std::move(answer)),
        done_(std::move(done)),
        tap_(std::move(tap)) {}

  void OnStalled(const absl::Status& cause) override {
    if (done_ == nullptr) return;
    std::exchange(done_, nullptr)({absl::DeadlineExceededError(absl::StrCat(
        "the outcome is unknown, because the log cannot be written: ",
        cause.message()))});
  }

  void OnLogged(const absl::Status& status) override {
    if (!status.ok()) {
      OnStalled(status);
    } else if (sequence_ != 0) {
      read_point_->store(sequence_, std::memory_order_release);
      if (tap_ != nullptr) tap_->OnVisible();
    }
    if (done_ != nullptr) done_(std::move(answer_));
    delete this;
  }

 private:
  const std::shared_ptr<std::atomic<Sequence>> read_point_;
  const Sequence sequence_;  // 0 if it wrote nothing.
  WriteAnswer answer_;
  Done done_;
  const std::shared_ptr<WriteTap> tap_;
};

RegionWriter::RegionWriter(const EngineContext& context,
                           const RegionIdentity& identity,
                           const Manifest& manifest, RetryRecords retry_records,
                           CurrentView& view, Wal& wal, MemoryBudget& budget)
    : context_(context),
      identity_(identity),
      view_(view),
      wal_(wal),
      budget_(budget),
      last_stamp_(manifest.last_stamp),
      shared_read_point_(
          std::make_shared<std::atomic<Sequence>>(manifest.flushed)),
      last_sequence_(manifest.flushed),
      frozen_sequence_(manifest.flushed),
      retry_records_(std::move(retry_records)) {
  UpdateView([](RegionView& /*unchanged*/) {});
}

absl::StatusOr<RegionWriter::Start> RegionWriter::Write(
    const WriteRequest& request, bool may_block, Done done) {
  int64_t bytes = 0;
  for (const RowMutation& mutation : request.rows) bytes += mutation.ByteSize();
  if (!may_block && bytes > kQuickWriteBytes) return Start::kWouldBlock;
  const RowLocks::Guard rows(row_locks_, request.rows, may_block);
  if (!rows.held()) return Start::kWouldBlock;

  while (true) {
    const std::shared_ptr<const RegionView> view = view_.Get();
    const RegionSchema& schema = *view->schema;
    STOA_RETURN_IF_ERROR(ValidateWrite(request, bytes, schema));
    const int64_t now_ms = context_.clock.NowMillis();
    const Timestamp stamp = NextStamp(now_ms);

    std::string cells;
    cells.reserve(bytes + 64);
    absl::StatusOr<WriteAnswer> answer =
        EditResolver(*view, context_.mob, now_ms, stamp, may_block)
            .Resolve(request, cells);
    if (IsWouldBlock(answer.status())) return Start::kWouldBlock;
    STOA_RETURN_IF_ERROR(answer.status());

    LogRecord record{.region = identity_.id,
                     .epoch = identity_.epoch,
                     .schema_version = schema.version,
                     .stamp = stamp,
                     .call = request.id,
                     .row = request.rows[0].row(),
                     .answer = *std::move(answer),
                     .cells = CellBlock(cells)};
    const MutexLock lock(mu_);
    // Otherwise it was resolved under a schema that has just been replaced.
    if (schema_->version == schema.version) {
      return EnqueueLocked(
          record, Effective(request.durability, schema.table.durability),
          now_ms, done);
    }
  }
}

RegionWriter::Start RegionWriter::EnqueueLocked(LogRecord& record,
                                                Durability durability,
                                                int64_t now_ms, Done& done) {
  using Finding = RetryRecords::Finding;
  if (closed_) return Start::kClosed;
  const Finding finding = record.call.client == 0
                              ? Finding::kNew
                              : retry_records_.Find(record.call, record.answer);
  if (finding == Finding::kNoRoom) return Start::kNoRoom;
  if (finding == Finding::kFinished) {
    record.answer = {absl::FailedPreconditionError(
        "a write arrived after its client had finished with it")};
  }
  // A failed condition is logged too, for a copy of the call that comes later.
  if (finding != Finding::kNew ||
      (record.cells.empty() && record.call.client == 0)) {
    wal_.Append(
        {}, Durability::kSkipWal,
        *new Commit(nullptr, 0, std::move(record.answer), std::move(done)));
    return Start::kQueued;
  }

  record.sequence = last_sequence_ + 1;
  ApplyLocked(record, now_ms);
  if (tap_ != nullptr) tap_->OnWrite(record, last_sequence_);
  head_.clear();
  record.AppendHead(head_);
  const uint64_t log_file =
      wal_.Append({head_, record.cells.bytes()}, durability,
                  *new Commit(shared_read_point_, last_sequence_,
                              std::move(record.answer), std::move(done), tap_));
  if (head_.capacity() > kQuickWriteBytes) std::string().swap(head_);
  if (!active_backlog_) active_backlog_ = {log_file, now_ms};
  return Start::kQueued;
}

void RegionWriter::Replay(const LogRecord& record) {
  NextStamp(record.stamp);
  const MutexLock lock(mu_);
  if (record.sequence <= last_sequence_) return;
  ApplyLocked(record, record.stamp);
  read_point_ = last_sequence_;
}

void RegionWriter::ApplyLocked(const LogRecord& record, int64_t now_ms) {
  const auto [last, bytes] = record.AddTo(*schema_, active_);
  last_sequence_ = last;
  active_bytes_.store(active_bytes() + bytes, std::memory_order_relaxed);
  if (record.call.client != 0) {
    retry_records_.Add(record.call, record.row, record.answer, now_ms);
  }
}

Timestamp RegionWriter::NextStamp(int64_t now_ms) {
  Timestamp last = last_stamp_.load(std::memory_order_relaxed);
  while (last < now_ms && !last_stamp_.compare_exchange_weak(last, now_ms)) {
  }
  return std::max(last, now_ms);
}

std::optional<RegionWriter::Backlog> RegionWriter::backlog() const {
  const MutexLock lock(mu_);
  return frozen_backlog_ ? frozen_backlog_ : active_backlog_;
}

std::optional<RegionWriter::Frozen> RegionWriter::Freeze() {
  const MutexLock lock(mu_);
  if (last_sequence_ == frozen_sequence_) return std::nullopt;
  frozen_sequence_ = last_sequence_;
  frozen_backlog_ = std::exchange(active_backlog_, std::nullopt);
  if (frozen_backlog_) frozen_backlog_->frozen = true;
  active_bytes_ = 0;
  UpdateViewLocked([this](RegionView& view) {
    for (Store& store : view.stores) {
      store.frozen =
          std::exchange(store.active, std::make_shared<MemStore>(&budget_));
    }
  });
  retry_records_.Expire(context_.clock.NowMillis());
  return Frozen{last_sequence_, last_stamp_, retry_records_.Save()};
}

void RegionWriter::Flushed() {
  const MutexLock lock(mu_);
  frozen_backlog_.reset();
}

absl::Status RegionWriter::AwaitLog() {
  absl::Status status;
  Latch answered;
  {
    const MutexLock lock(mu_);
    if (abandoned_) return absl::UnavailableError("the region is closed");
    wal_.Append({}, Durability::kSkipWal,
                *new Commit(nullptr, 0, {}, [&](const WriteAnswer& answer) {
                  if (!answer.status.ok()) {
                    status = absl::UnavailableError(answer.status.message());
                  }
                  answered.CountDown();
                }));
  }
  wal_.Commit(/*may_block=*/false);
  answered.Wait();
  return status;
}

void RegionWriter::UpdateView(absl::FunctionRef<void(RegionView&)> change) {
  const MutexLock lock(mu_);
  UpdateViewLocked(change);
}

void RegionWriter::UpdateViewLocked(
    absl::FunctionRef<void(RegionView&)> change) {
  view_.Update(change);
  const std::shared_ptr<const RegionView> view = view_.Get();
  schema_ = view->schema;
  active_.clear();
  for (const Store& store : view->stores) active_.push_back(store.active.get());
}

void RegionWriter::SetTap(std::shared_ptr<WriteTap> tap) {
  const MutexLock lock(mu_);
  tap_.swap(tap);
}

void RegionWriter::Close() {
  const MutexLock lock(mu_);
  closed_ = true;
}

void RegionWriter::Abandon() {
  const MutexLock lock(mu_);
  closed_ = abandoned_ = true;
}

}  // namespace stoa
