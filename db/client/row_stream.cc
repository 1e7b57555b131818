#include "stoa/row_stream.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "db/base/cork.h"
#include "db/base/latch.h"
#include "db/client/callback_scope.h"
#include "db/client/page_fetcher.h"
#include "db/client/request_checks.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"
#include "stoa/table.h"
#include "stoa/timeline.h"

namespace stoa {
namespace {

// A fetcher and its next page, which a prefetch keeps alive if the stream is
// dropped.
struct Source {
  Source(const Destination& table, ScanPlan plan, absl::Duration timeout,
         const std::optional<TimelineOptions>& timeline)
      : fetcher(table, std::move(plan), timeout, timeline) {}

  void Receive(absl::StatusOr<Page>&& result) {
    page = std::move(result);
    arrival->CountDown();
  }

  PageFetcher fetcher;
  std::optional<Latch> arrival;  // Set from a fetch until its page is taken.
  absl::StatusOr<Page> page = Page();
};

}  // namespace

// Cuts pages into rows.
class RowStream::Impl {
 public:
  Impl(std::shared_ptr<Table::Impl> table, ScanSpec&& spec,
       const CallOptions& options,
       const std::optional<TimelineOptions>& timeline = std::nullopt)
      : table_(std::move(table)),
        refusal_(CheckScan(spec, options)),
        cells_per_piece_(spec.cells_per_piece),
        source_(std::make_shared<Source>(*table_, PlanScan(std::move(spec)),
                                         options.timeout, timeline)) {
    if (timeline) refusal_.Update(CheckTimeline(*timeline));
  }
  ~Impl() { source_->fetcher.Cancel(); }

  const ScanMetrics& metrics() const { return metrics_; }
  std::optional<absl::Duration> staleness() const { return staleness_; }

  // Replaces the previous item with the next, or returns false at the end.
  bool Next(absl::StatusOr<Row>& item) {
    while (next_ == end_) [[unlikely]] {
      if (!item.ok()) return false;
      if (refusal_.ok() && !HasPage()) return false;
      if (absl::Status status = TurnPage(*item); !status.ok()) {
        item = std::move(status);
        return true;
      }
    }
    CutRow(*item);
    if (next_.position() >= prefetch_at_ && may_prefetch_) Prefetch();
    return true;
  }

 private:
  bool HasPage() const {
    return source_->arrival || !source_->fetcher.finished();
  }

  // `row` gets the page's buffer, and keeps it while it stands for each of the
  // page's rows in turn. So a row costs no reference count.
  absl::Status TurnPage(Row& row) {
    STOA_RETURN_IF_ERROR(refusal_);
    STOA_RETURN_IF_ERROR(CheckMayBlock());
    Source& source = *source_;
    if (!source.arrival) {
      source.arrival.emplace();
      source.fetcher.Fetch(Mode::kBlocking,
                           [&source](absl::StatusOr<Page> page) {
                             source.Receive(std::move(page));
                           });
    }
    Cork::Release();
    source.arrival->Wait();
    source.arrival.reset();
    STOA_RETURN_IF_ERROR(source.page.status());

    metrics_ += source.page->metrics;
    staleness_ = std::max(staleness_, source.page->staleness);
    ends_mid_row_ = source.page->mid_row;
    may_prefetch_ = !source.fetcher.finished();
    const bool first = row.empty();
    if (source.page->cells.empty()) return absl::OkStatus();
    row = Row(std::move(source.page->cells));
    next_ = row.begin();
    end_ = row.end();
    // Many readers want only the first few rows.
    prefetch_at_ =
        next_.position() + (first ? row.cells().bytes().size() / 2 : 0);
    return absl::OkStatus();
  }

  void Prefetch() {
    may_prefetch_ = false;
    source_->arrival.emplace();
    source_->fetcher.Fetch(Mode::kAsync,
                           [source = source_](absl::StatusOr<Page> page) {
                             source->Receive(std::move(page));
                           });
  }

  void CutRow(Row& row) {
    const char* const start = next_.position();
    const absl::string_view key = (*next_).row();
    int64_t cells = 0;
    bool continues = false;
    do {
      ++next_;
      continues = next_ == end_ ? ends_mid_row_ : SameKey((*next_).row(), key);
    } while (++cells != cells_per_piece_ && continues && next_ != end_);
    row.cells_ =
        CellBlock({start, static_cast<size_t>(next_.position() - start)});
    row.continues_ = continues;
  }

  // Neighbouring rows tend to differ in their last byte.
  static bool SameKey(absl::string_view a, absl::string_view b) {
    return a.size() == b.size() &&
           (a.empty() || (a.back() == b.back() && CompareBytes(a, b) == 0));
  }

  const std::shared_ptr<Table::Impl> table_;
  absl::Status refusal_;
  const int64_t cells_per_piece_;
  const std::shared_ptr<Source> source_;
  ScanMetrics metrics_;
  std::optional<absl::Duration> staleness_;

  // What is left of the current page.
  CellBlock::Iterator next_;
  CellBlock::Iterator end_;
  bool ends_mid_row_ = false;
  bool may_prefetch_ = false;
  const char* prefetch_at_ = nullptr;
};

RowStream::RowStream(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
RowStream::RowStream(RowStream&& other) noexcept = default;
RowStream& RowStream::operator=(RowStream&& other) noexcept = default;
RowStream::~RowStream() = default;

ScanMetrics RowStream::metrics() const { return impl_->metrics(); }

std::optional<absl::Duration> RowStream::staleness() const {
  return impl_->staleness();
}

void RowStream::Advance() { ended_ = !impl_->Next(current_); }

RowStream Table::Scan(ScanSpec spec, CallOptions options) const {
  return RowStream(
      std::make_unique<RowStream::Impl>(impl_, std::move(spec), options));
}

RowStream TimelineReader::Scan(ScanSpec spec, CallOptions options) const {
  return RowStream(std::make_unique<RowStream::Impl>(table_, std::move(spec),
                                                     options, options_));
}

}  // namespace stoa
