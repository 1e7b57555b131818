#include "db/engine/compaction/rewrite.h"

#include <utility>

#include "db/engine/compaction/retention.h"
#include "db/engine/read/merge_cursor.h"
#include "db/engine/store_file_builder.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr int64_t kPaceBytes = 1 << 20;

}  // namespace

Rewrite Rewrite::OfFrozen(const RegionView& view, size_t family) {
  const Store& store = view.stores[family];
  return {.schema = view.schema,
          .family = family,
          .memstore = store.frozen,
          .later_version_deletes = store.active->has_version_markers()};
}

Rewrite Rewrite::OfFiles(const RegionView& view, size_t family, FileSpan span) {
  const Store& store = view.stores[family];
  Rewrite rewrite{.schema = view.schema,
                  .family = family,
                  .takes_all_files = span.count == store.files.size(),
                  .later_version_deletes =
                      store.active->has_version_markers() ||
                      (store.frozen && store.frozen->has_version_markers())};
  for (size_t i = 0; i < span.first + span.count; ++i) {
    if (i < span.first) {
      rewrite.later_version_deletes |=
          store.files[i]->entry.has_version_markers;
    } else {
      rewrite.files.push_back(store.files[i]);
    }
  }
  return rewrite;
}

int64_t Rewrite::FileBytes() const {
  int64_t bytes = 0;
  for (const auto& file : files) bytes += file->bytes();
  return bytes;
}

absl::StatusOr<std::shared_ptr<const StoreFile>> Rewrite::Run(
    const EngineContext& context, int64_t now_ms, NewFiles& output,
    Pace pace) const {
  const FamilySchema& settings = schema->table.families[family];
  StoreFileBuilder::Options options{
      .file = {.family = settings,
               .with_tags = memstore && memstore->has_tags()},
      .table = schema->table.name,
      .family_since = schema->family_since[family],
      .major = takes_all_files,
      .mob_files_to_empty = mob_files_to_empty};
  ReadContext reading{.fill_cache = false};
  MergeCursor input;
  if (memstore != nullptr) input.Add(memstore->NewCursor());
  for (const std::shared_ptr<const StoreFile>& file : files) {
    input.Add(file->NewCursor(reading));
    options.file.with_tags |= file->reader->summary().may_have_tags;
    options.mob_files.insert(options.mob_files.end(), file->entry.mob.begin(),
                             file->entry.mob.end());
  }

  StoreFileBuilder builder(context, output, std::move(options));
  Retention retention(settings, {takes_all_files, later_version_deletes},
                      now_ms);
  int64_t dropped_bytes = 0;
  int64_t paced_bytes = 0;
  for (input.Seek(SearchKey().FirstOnRow("")); input.valid(); input.Next()) {
    const Cell cell = input.cell();
    if (retention.Keep(cell, input.sequence())) {
      STOA_RETURN_IF_ERROR(builder.Add(cell, input.sequence()));
    } else {
      dropped_bytes += static_cast<int64_t>(cell.bytes().size());
    }
    const int64_t unpaced = builder.added_bytes() + dropped_bytes - paced_bytes;
    if (unpaced >= kPaceBytes && pace != nullptr) {
      STOA_RETURN_IF_ERROR(pace(unpaced));
      paced_bytes += unpaced;
    }
  }
  STOA_RETURN_IF_ERROR(input.status());
  return builder.Finish();
}

}  // namespace stoa
