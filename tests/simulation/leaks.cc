#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "db/catalog/catalog.h"
#include "db/engine/manifest.h"
#include "db/fs/path.h"
#include "stoa/status.h"
#include "tests/simulation/steps.h"
#include "tests/support/eventually.h"

namespace stoa::simulation {
namespace {

using Paths = std::set<std::string>;

// Adds the files and the empty folders. Only files have a dot in their names.
absl::Status ListLeaves(FileSystem& fs, const std::string& path,
                        Paths& leaves) {
  std::vector<std::string> names;
  if (!absl::StrContains(path, '.')) {
    STOA_ASSIGN_OR_RETURN(names, fs.List(path));
  }
  if (names.empty()) leaves.insert(path);
  for (const std::string& name : names) {
    STOA_RETURN_IF_ERROR(ListLeaves(fs, JoinPath(path, name), leaves));
  }
  return absl::OkStatus();
}

absl::Status RemoveUsed(const RegionRecord& region, Paths& paths) {
  STOA_ASSIGN_OR_RETURN(const Manifest manifest,
                        Manifest::Decode(region.manifest));
  paths.erase(RegionFolder(region.id));
  for (const StoreFileEntry& file : manifest.files) {
    paths.erase(file.name.Path());
    for (const MobUse& use : file.mob) paths.erase(use.name.Path());
  }
  return absl::OkStatus();
}

absl::Status CheckStoreFiles(FileSystem& fs, const Catalog& catalog) {
  Paths unused;
  STOA_RETURN_IF_ERROR(ListLeaves(fs, std::string(kDataFolder), unused));
  for (const absl::string_view table : {absl::string_view(), kMetaTable}) {
    STOA_ASSIGN_OR_RETURN(const auto entries, catalog.Read(table));
    for (const TableEntry& entry : entries) {
      for (const RegionRecord& region : entry.regions) {
        STOA_RETURN_IF_ERROR(RemoveUsed(region, unused));
      }
    }
  }
  if (unused.empty()) return absl::OkStatus();
  return Mismatch("nothing uses %s", absl::StrJoin(unused, ", "));
}

absl::Status CheckHoldsOne(FileSystem& fs, const std::string& folder,
                           std::string* entry = nullptr) {
  STOA_ASSIGN_OR_RETURN(const auto names, fs.List(folder));
  if (names.size() != 1) {
    return Mismatch("%s holds %s", folder, absl::StrJoin(names, ", "));
  }
  if (entry != nullptr) *entry = JoinPath(folder, names[0]);
  return absl::OkStatus();
}

absl::Status CheckFiles(FileSystem& fs, const Catalog& catalog) {
  std::string logs;
  STOA_RETURN_IF_ERROR(CheckHoldsOne(fs, "wal", &logs));
  STOA_RETURN_IF_ERROR(CheckHoldsOne(fs, JoinPath(logs, "data")));
  return CheckStoreFiles(fs, catalog);
}

}  // namespace

absl::Status CheckNoLeaks(World& world) {
  world.Tell("go quiet");
  world.held_scans.clear();
  for (const auto& [name, table] : world.model.tables) {
    STOA_RETURN_IF_ERROR(world.machine.admin().EnableTable(name));
    STOA_RETURN_IF_ERROR(world.machine.admin().Flush(name));
  }
  const std::shared_ptr<FileSystem> fs = world.machine.disk().Mount();
  const Catalog catalog(*fs, world.machine.link().MetaServer());
  absl::Status status;
  const auto clean = [&] { return (status = CheckFiles(*fs, catalog)).ok(); };
  if (!test::Eventually(clean, kPatience)) return status;
  // Each commit of meta's own record clears up after those before it.
  STOA_RETURN_IF_ERROR(world.machine.Stop());
  return CheckHoldsOne(*fs, "meta");
}

}  // namespace stoa::simulation
