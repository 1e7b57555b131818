#include "db/engine/region.h"

#include <utility>
#include <vector>

#include "absl/memory/memory.h"
#include "db/base/parallel.h"
#include "db/engine/middle_row.h"
#include "db/engine/read/row_reader.h"
#include "db/engine/write/validate.h"
#include "db/model/request_limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kFilesAtOnce = 4;

absl::Status LoadRetryRecords(const StoreFile& file, RetryRecords& records) {
  ReadContext context{.fill_cache = false};
  const std::unique_ptr<Cursor> cursor = file.NewCursor(context);
  for (cursor->Seek(SearchKey().FirstOnRow("")); cursor->valid();
       cursor->Next()) {
    STOA_RETURN_IF_ERROR(records.Load(cursor->cell()));
  }
  return cursor->status();
}

}  // namespace

struct Region::Loaded {
  RegionView view;
  RetryRecords retry_records;
  std::vector<StoreFileEntry> retry_files;
};

absl::StatusOr<std::unique_ptr<Region>> Region::Open(const Options& options,
                                                     const Manifest& manifest) {
  Loaded loaded{RegionView::Empty(options.schema, options.budget)};
  loaded.view.flushed = manifest.flushed;
  std::vector<StoreFileEntry> entries = manifest.files;
  const bool has_dropped_family =
      std::erase_if(entries, [&](const StoreFileEntry& entry) {
        return loaded.view.StoreOf(entry) == nullptr &&
               entry.family != kRetryFamily;
      }) > 0;
  StoreFiles files(entries.size());
  STOA_RETURN_IF_ERROR(InParallel(files.size(), kFilesAtOnce, [&](size_t i) {
    STOA_ASSIGN_OR_RETURN(files[i],
                          StoreFile::Open(options.context, entries[i]));
    return absl::OkStatus();
  }));
  for (std::shared_ptr<const StoreFile>& file : files) {
    Store* const store = loaded.view.StoreOf(file->entry);
    if (store != nullptr) {
      store->files.push_back(std::move(file));
    } else {
      STOA_RETURN_IF_ERROR(LoadRetryRecords(*file, loaded.retry_records));
      loaded.retry_files.push_back(file->entry);
    }
  }
  auto region =
      absl::WrapUnique(new Region(options, manifest, std::move(loaded)));
  // The master spares an earlier owner's retired files for its secondaries.
  const bool has_spared_files =
      options.schema->table.replicas > 1 && !manifest.retired.empty();
  if (has_dropped_family || has_spared_files) region->ledger_.NoteUnusedFiles();
  return region;
}

Region::Region(const Options& options, const Manifest& manifest, Loaded loaded)
    : context_(options.context),
      budget_(options.budget),
      identity_(options.identity),
      view_(std::move(loaded.view)),
      writer_(context_, identity_, manifest, std::move(loaded.retry_records),
              view_, options.wal, budget_),
      ledger_(context_, identity_,
              {manifest.flushed, manifest.last_stamp,
               std::move(loaded.retry_files)},
              view_, writer_, options.sink),
      flusher_(context_, view_, writer_, ledger_),
      compactor_(context_, identity_, view_, ledger_) {}

absl::Status Region::Get(const GetRequest& request, bool may_block,
                         std::string& out) const {
  STOA_RETURN_IF_ERROR(CheckRowKey(request.row));
  const std::shared_ptr<const RegionView> view = view_.Get();
  ReadContext reading{.may_block = may_block};
  // After the view, as in CurrentPoint. A plain get has no use for the clock.
  const Sequence read_point = writer_.read_point();
  if (IsPlainGet(*view, request)) {
    return ReadPlainRow(*view, read_point, request, reading, out);
  }
  return ReadRow(*view, CurrentPoint(), request.row, request.cells,
                 request.exists_only, context_.mob, reading, out);
}

std::unique_ptr<Scanner> Region::NewScanner(ScanPlan plan) const {
  std::shared_ptr<const RegionView> view = view_.Get();
  return std::make_unique<Scanner>(std::move(plan), std::move(view),
                                   CurrentPoint(), context_.mob);
}

// Taken after the view, it covers all that the view's files hold. Writes that a
// later freeze puts outside the view came after the read began.
ReadPoint Region::CurrentPoint() const {
  return {writer_.read_point(), context_.clock.NowMillis()};
}

absl::StatusOr<std::string> Region::MiddleRow() const {
  return FindMiddleRow(*view());
}

RegionSize Region::size() const {
  RegionSize size;
  const std::shared_ptr<const RegionView> view = view_.Get();
  for (const Store& store : view->stores) {
    for (const auto& file : store.files) {
      size.bytes += file->bytes();
      size.local_bytes += file->local_bytes();
    }
  }
  return size;
}

void Region::ApplySchema(const std::shared_ptr<const RegionSchema>& schema) {
  if (schema->version > view()->schema->version) {
    ledger_.ApplySchema(schema, budget_);
  }
}

absl::Status Region::Close() {
  writer_.Close();
  STOA_RETURN_IF_ERROR(flusher_.Flush());
  compactor_.Cancel();
  return absl::OkStatus();
}

void Region::Abandon() {
  writer_.Abandon();
  compactor_.Cancel();
}

}  // namespace stoa
