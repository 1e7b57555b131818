#include "db/engine/read/selection.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "db/model/cell_order.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// The longest prefix that every row within the bounds has.
absl::string_view SharedPrefix(const ReadBounds& bounds) {
  const absl::string_view start = bounds.start;
  const absl::string_view stop = bounds.stop;
  size_t size =
      std::mismatch(start.begin(), start.end(), stop.begin(), stop.end())
          .first -
      start.begin();
  // ["ab", "ac") holds only rows that start with "ab".
  if (size < start.size() && size + 1 == stop.size() &&
      static_cast<uint8_t>(start[size]) + 1 ==
          static_cast<uint8_t>(stop[size])) {
    ++size;
  }
  return start.substr(0, size);
}

bool IsOutsideTime(const HFileSummary& file, const FamilySchema& family,
                   TimeRange time) {
  if (file.max_timestamp < time.from) return true;
  // Newer cells still matter if they can delete or push out older ones.
  return file.min_timestamp >= time.to && !file.may_have_markers &&
         family.max_versions == kAllVersions && family.min_versions == 0;
}

absl::StatusOr<bool> MayHaveColumns(const HFileReader& file,
                                    const FamilySelection& family,
                                    absl::string_view row,
                                    ReadContext& context) {
  for (const absl::string_view qualifier : family.qualifiers) {
    STOA_ASSIGN_OR_RETURN(const bool found,
                          file.MayHaveColumn(row, qualifier, context));
    if (found) return true;
  }
  if (!file.summary().may_have_markers) return false;
  return file.MayHaveColumn(row, "", context);
}

// Null if the file cannot bear on the read.
absl::StatusOr<std::unique_ptr<Cursor>> OpenIfNeeded(
    const StoreFile& file, const FamilySelection& family,
    const ReadBounds& bounds, ReadContext& context) {
  const HFileReader& reader = *file.reader;
  const HFileSummary& summary = reader.summary();
  if (CompareBytes(summary.last_row, bounds.start) < 0 ||
      IsOutsideTime(summary, *family.schema, bounds.time)) {
    return nullptr;
  }
  const auto open_if = [&](const absl::StatusOr<bool>& needed)
      -> absl::StatusOr<std::unique_ptr<Cursor>> {
    STOA_RETURN_IF_ERROR(needed.status());
    return *needed ? file.NewCursor(context) : nullptr;
  };
  if (!bounds.one_row) {
    if (!bounds.stop.empty() && summary.first_row >= bounds.stop) {
      return nullptr;
    }
    return open_if(reader.MayHaveRowPrefix(SharedPrefix(bounds), context));
  }

  const absl::string_view row = bounds.start;
  if (CompareBytes(summary.first_row, row) > 0 ||
      (file.entry.clipped && !file.entry.rows.Contains(row))) {
    return nullptr;
  }
  if (family.schema->bloom == BloomType::kRowColumn &&
      !family.qualifiers.empty()) {
    return open_if(MayHaveColumns(reader, family, row, context));
  }
  if (file.entry.clipped) return open_if(reader.MayHaveRow(row, context));
  return reader.NewRowCursor(row, context);
}

}  // namespace

absl::Status SelectColumns(const RegionView& view,
                           absl::Span<const Column> columns,
                           Selection& selection) {
  const std::vector<FamilySchema>& families = view.schema->table.families;
  if (columns.empty()) {
    for (size_t i = 0; i < families.size(); ++i) {
      selection.push_back({&families[i], &view.stores[i]});
    }
    return absl::OkStatus();
  }

  // A whole family sorts before its columns, and makes them redundant.
  absl::InlinedVector<const Column*, 32> sorted;
  for (const Column& column : columns) sorted.push_back(&column);
  std::sort(sorted.begin(), sorted.end(), [](const Column* a, const Column* b) {
    const int order = CompareBytes(a->family, b->family);
    if (order != 0 || !b->qualifier) return order < 0;
    return !a->qualifier || CompareBytes(*a->qualifier, *b->qualifier) < 0;
  });
  for (const Column* column : sorted) {
    if (selection.empty() || selection.back().schema->name != column->family) {
      STOA_ASSIGN_OR_RETURN(const size_t i,
                            view.schema->FamilyIndex(column->family));
      selection.push_back({&families[i], &view.stores[i]});
    } else if (selection.back().qualifiers.empty() ||
               selection.back().qualifiers.back() == *column->qualifier) {
      continue;
    }
    if (column->qualifier) {
      selection.back().qualifiers.push_back(*column->qualifier);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<SourceTraits> AddSources(const Selection& selection,
                                        const ReadBounds& bounds,
                                        ReadContext& context,
                                        MergeCursor& merge) {
  SourceTraits traits;
  for (const FamilySelection& family : selection) {
    const Store& store = *family.store;
    const MemStore* const active = store.active.get();
    for (const MemStore* memstore : {active, store.frozen.get()}) {
      if (memstore == nullptr || memstore->empty()) continue;
      traits.markers |= memstore->has_markers();
      traits.tags |= memstore->has_tags();
      merge.Add(memstore->NewCursor());
    }
    for (const std::shared_ptr<const StoreFile>& file : store.files) {
      STOA_ASSIGN_OR_RETURN(std::unique_ptr<Cursor> cursor,
                            OpenIfNeeded(*file, family, bounds, context));
      if (cursor == nullptr) continue;
      ++context.metrics.files;
      traits.markers |= file->reader->summary().may_have_markers;
      traits.tags |= file->reader->summary().may_have_tags;
      merge.Add(std::move(cursor));
    }
  }
  return traits;
}

}  // namespace stoa
