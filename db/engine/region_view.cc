#include "db/engine/region_view.h"

#include <algorithm>

namespace stoa {

bool Store::MayHaveMarkersOrTags() const {
  if (active->has_markers() || active->has_tags()) return true;
  if (frozen != nullptr && (frozen->has_markers() || frozen->has_tags())) {
    return true;
  }
  return std::ranges::any_of(files, [](const auto& file) {
    const HFileSummary& summary = file->reader->summary();
    return summary.may_have_markers || summary.may_have_tags;
  });
}

RegionView RegionView::Empty(std::shared_ptr<const RegionSchema> schema,
                             MemoryBudget& budget) {
  RegionView view{std::move(schema)};
  view.stores.resize(view.schema->table.families.size());
  for (Store& store : view.stores) {
    store.active = std::make_shared<MemStore>(&budget);
  }
  return view;
}

Store* RegionView::StoreOf(absl::string_view family, uint64_t since) {
  const absl::StatusOr<size_t> index = schema->FamilyIndex(family);
  if (!index.ok() || schema->family_since[*index] != since) return nullptr;
  return &stores[*index];
}

}  // namespace stoa
