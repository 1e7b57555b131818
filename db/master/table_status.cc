#include "db/master/table_status.h"

#include <set>

#include "db/engine/manifest.h"
#include "stoa/status.h"

namespace stoa {
namespace {

StoreStatus StatusOfStore(const Manifest& manifest, const std::string& family,
                          uint64_t family_since) {
  StoreStatus store{family};
  std::set<FileName> mob_files;
  for (const StoreFileEntry& file : manifest.files) {
    if (file.family != family || file.family_since != family_since) continue;
    ++store.files;
    store.file_bytes += file.bytes;
    for (const MobUse& use : file.mob) {
      if (!mob_files.insert(use.name).second) continue;
      ++store.mob_files;
      store.mob_file_bytes += use.file_bytes;
    }
  }
  return store;
}

}  // namespace

absl::StatusOr<TableStatus> StatusOfTable(const TableEntry& entry) {
  const RegionSchema& schema = entry.table.schema;
  TableStatus status{schema.table, entry.table.enabled};
  for (const RegionRecord& record : entry.regions) {
    STOA_ASSIGN_OR_RETURN(const Manifest manifest,
                          Manifest::Decode(record.manifest));
    RegionStatus& region = status.regions.emplace_back(RegionStatus{
        record.id, record.place.range, record.place.owner.address});
    for (size_t i = 0; i < schema.table.families.size(); ++i) {
      region.stores.push_back(StatusOfStore(
          manifest, schema.table.families[i].name, schema.family_since[i]));
    }
  }
  return status;
}

}  // namespace stoa
