#include "stoa/buffered_writer.h"

#include <atomic>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/base/mutex.h"
#include "db/client/callback_scope.h"
#include "db/client/row_call.h"
#include "db/client/write_queue.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa {

class BufferedWriter::Impl {
 public:
  Impl(std::shared_ptr<Table::Impl> table, const BufferedWriterOptions& options)
      : table_(std::move(table)),
        timeout_(options.call.timeout),
        queue_(*table_, options,
               [this](size_t /*tag*/, absl::string_view row, Reply& reply) {
                 Record(row, ToApplyStatus(reply));
               }) {}

  ~Impl() {
    queue_.Drain();
    const MutexLock lock(mu_);
    if (failures_ > failures_returned_) {
      Log(LogLevel::kError, "a buffered writer of table %s was not flushed: %s",
          table_->router.table(), Summary().ToString());
    }
  }

  absl::Status Add(RowMutation&& mutation) {
    if (failures_ > 0) [[unlikely]] {
      const MutexLock lock(mu_);
      failures_returned_ = failures_;
      STOA_RETURN_IF_ERROR(Summary());
    }
    queue_.Add(std::move(mutation), Uptime() + timeout_, /*tag=*/0);
    return absl::OkStatus();
  }

  absl::Status Flush() {
    queue_.Drain();
    const MutexLock lock(mu_);
    absl::Status summary = Summary();
    first_failure_ = absl::OkStatus();
    failures_ = failures_returned_ = 0;
    return summary;
  }

 private:
  void Record(absl::string_view row, const absl::Status& status) {
    if (status.ok()) return;
    const MutexLock lock(mu_);
    if (failures_++ > 0) return;
    constexpr size_t kShownBytes = 200;
    first_failure_ = WithContext(
        status, absl::StrCat("row ", Printable(row.substr(0, kShownBytes))));
  }

  absl::Status Summary() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
    if (failures_ <= 1) return first_failure_;
    return {first_failure_.code(),
            absl::StrCat(first_failure_.message(), " (and ", failures_ - 1,
                         " more failed)")};
  }

  const std::shared_ptr<Table::Impl> table_;
  const absl::Duration timeout_;
  WriteQueue queue_;

  Mutex mu_;
  // These count from the last Flush. `failures_` changes only under the lock.
  std::atomic<int64_t> failures_ = 0;
  int64_t failures_returned_ ABSL_GUARDED_BY(mu_) = 0;
  absl::Status first_failure_ ABSL_GUARDED_BY(mu_);
};

BufferedWriter::BufferedWriter(Table table, BufferedWriterOptions options)
    : impl_(std::make_unique<Impl>(std::move(table.impl_), options)) {}

BufferedWriter::~BufferedWriter() { DestroyOutsideCallback(std::move(impl_)); }

absl::Status BufferedWriter::Add(RowMutation mutation) {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  return impl_->Add(std::move(mutation));
}

absl::Status BufferedWriter::Flush() {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  return impl_->Flush();
}

}  // namespace stoa
