#include "tests/recovery/inspection.h"

#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "db/catalog/catalog.h"
#include "db/catalog/log_folders.h"
#include "db/engine/manifest.h"
#include "db/fs/path.h"
#include "stoa/status.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

using Names = std::set<std::string>;

DataService& MetaServer(LocalCluster& cluster) {
  return cluster.server(cluster.coordinator().MetaAddress()).data();
}

// With the regions' folders that are empty.
absl::StatusOr<Names> ListStoreFiles(FileSystem& fs) {
  Names paths;
  STOA_ASSIGN_OR_RETURN(const auto regions, ListIfThere(fs, kDataFolder));
  for (const std::string& region : regions) {
    const std::string folder = JoinPath(kDataFolder, region);
    STOA_ASSIGN_OR_RETURN(const auto names, fs.List(folder));
    if (names.empty()) paths.insert(folder);
    for (const std::string& name : names) paths.insert(JoinPath(folder, name));
  }
  return paths;
}

absl::Status EraseUsed(const RegionRecord& region, Names& names) {
  STOA_ASSIGN_OR_RETURN(const Manifest manifest,
                        Manifest::Decode(region.manifest));
  names.erase(RegionFolder(region.id));
  for (const StoreFileEntry& file : manifest.files) {
    names.erase(file.name.Path());
    for (const MobUse& use : file.mob) names.erase(use.name.Path());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<RegionLocation>> Regions(LocalCluster& cluster,
                                                    absl::string_view table) {
  return LocateRegions(MetaServer(cluster), table);
}

bool CoverAllRows(const std::vector<RegionLocation>& regions) {
  std::string covered;
  for (const RegionLocation& region : regions) {
    if (region.range.start != covered) return false;
    covered = region.range.stop;
    if (covered.empty()) return &region == &regions.back();
  }
  return false;
}

absl::Status CheckNoLeaks(LocalCluster& cluster) {
  const std::shared_ptr<FileSystem> fs = cluster.disk().Mount();
  STOA_ASSIGN_OR_RETURN(Names unused, ListStoreFiles(*fs));
  STOA_ASSIGN_OR_RETURN(const auto log_owners, ListLogOwners(*fs));
  unused.insert(log_owners.begin(), log_owners.end());
  for (const LiveServer& server : cluster.coordinator().LiveServers()) {
    unused.erase(server.id.name);
  }
  const Catalog catalog(*fs, MetaServer(cluster));
  for (const absl::string_view table : {absl::string_view(), kMetaTable}) {
    STOA_ASSIGN_OR_RETURN(const auto entries, catalog.Read(table));
    for (const TableEntry& entry : entries) {
      for (const RegionRecord& region : entry.regions) {
        STOA_RETURN_IF_ERROR(EraseUsed(region, unused));
      }
    }
  }
  if (unused.empty()) return absl::OkStatus();
  return absl::InternalError("nothing uses " + absl::StrJoin(unused, ", "));
}

absl::Status AwaitNoLeaks(LocalCluster& cluster) {
  return Eventually([&] { return CheckNoLeaks(cluster).ok(); })
             ? absl::OkStatus()
             : CheckNoLeaks(cluster);
}

}  // namespace stoa::test
