#include "db/master/file_collector.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "db/catalog/log_folders.h"
#include "db/engine/file_name.h"
#include "db/engine/manifest.h"
#include "db/engine/named_files.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using FilesByRegion = std::map<RegionId, std::vector<FileName>>;

// What meta needs, at one moment.
class References {
 public:
  absl::Status Add(const RegionRecord& region) {
    STOA_ASSIGN_OR_RETURN(Manifest manifest, Manifest::Decode(region.manifest));
    AddFiles(manifest.files);
    // They go on reading what an owner that has gone kept for them.
    if (!region.secondaries.empty()) AddFiles(manifest.retired);
    if (region.place.log) servers_.insert(region.place.log->server);
    Writer& writer = writers_[region.id];
    writer.epoch = region.version.epoch + 1;
    if (!region.place.has_owner()) return absl::OkStatus();

    servers_.insert(region.place.owner.name);
    writer.epoch = region.version.epoch;
    if (manifest.epoch == writer.epoch) {
      AddFiles(manifest.retired);
      writer.next_file = manifest.next_file;
      writer.writing = std::move(manifest.writing);
    }
    return absl::OkStatus();
  }

  // A region's successors may use files that it wrote after any listing.
  bool NeedsFolderOf(RegionId id) const {
    const auto file = files_.lower_bound({.region = id});
    return writers_.contains(id) ||
           (file != files_.end() && file->region == id);
  }
  bool NeedsLogsOf(const std::string& server) const {
    return servers_.contains(server);
  }

  bool Needs(const FileName& file) const {
    if (files_.contains(file)) return true;
    const auto it = writers_.find(file.region);
    if (it == writers_.end() || file.epoch < it->second.epoch) return false;
    const Writer& writer = it->second;
    return file.epoch > writer.epoch || file.number >= writer.next_file ||
           std::ranges::count(writer.writing, file.number) > 0;
  }

 private:
  // The files that a region's present or next owner may yet commit.
  struct Writer {
    uint64_t epoch = 0;
    uint64_t next_file = 0;
    std::vector<uint64_t> writing;
  };

  void AddFiles(const std::vector<StoreFileEntry>& entries) {
    files_.merge(FilesNamedBy(entries));
  }

  std::set<FileName> files_;
  std::set<std::string> servers_;
  std::map<RegionId, Writer> writers_;
};

// Passes over whatever has a name that Stoa would not have given it.
absl::StatusOr<FilesByRegion> ListStoreFiles(FileSystem& fs) {
  FilesByRegion files;
  STOA_ASSIGN_OR_RETURN(const auto folders, ListIfThere(fs, kDataFolder));
  for (const std::string& folder : folders) {
    RegionId region = 0;
    if (!absl::SimpleAtoi(folder, &region)) continue;
    std::vector<FileName>& of_region = files[region];
    STOA_ASSIGN_OR_RETURN(const auto names,
                          ListIfThere(fs, RegionFolder(region)));
    for (const std::string& name : names) {
      const std::optional<FileName> file = FileName::Parse(name);
      if (file && file->region == region) of_region.push_back(*file);
    }
  }
  return files;
}

// Whatever meta says afterwards, these logs get no more writes.
absl::StatusOr<std::vector<std::string>> FenceStoppedServers(
    const Cluster& cluster) {
  STOA_ASSIGN_OR_RETURN(std::vector<std::string> servers,
                        ListLogOwners(cluster.fs));
  std::erase_if(servers, [&](const std::string& server) {
    return !cluster.coordinator.HasStopped(server) ||
           !FenceLogs(cluster.fs, server).ok();
  });
  return servers;
}

absl::StatusOr<References> ReadReferences(const Catalog& catalog) {
  References references;
  for (const absl::string_view table : {absl::string_view(), kMetaTable}) {
    STOA_ASSIGN_OR_RETURN(const std::vector<TableEntry> entries,
                          catalog.Read(table));
    for (const TableEntry& entry : entries) {
      for (const RegionRecord& region : entry.regions) {
        STOA_RETURN_IF_ERROR(references.Add(region));
      }
    }
  }
  return references;
}

}  // namespace

absl::Status CollectFiles(const Cluster& cluster, const Catalog& catalog) {
  FileSystem& fs = cluster.fs;
  STOA_ASSIGN_OR_RETURN(const FilesByRegion files, ListStoreFiles(fs));
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> dead_servers,
                        FenceStoppedServers(cluster));
  STOA_ASSIGN_OR_RETURN(const References references, ReadReferences(catalog));
  STOA_RETURN_IF_ERROR(cluster.CheckOneDatabase());

  absl::Status status;
  for (const auto& [region, names] : files) {
    for (const FileName& name : names) {
      if (!references.Needs(name)) status.Update(fs.Remove(name.Path()));
    }
    if (!references.NeedsFolderOf(region))
      status.Update(fs.Remove(RegionFolder(region)));
  }
  for (const std::string& server : dead_servers) {
    if (!references.NeedsLogsOf(server)) status.Update(RemoveLogs(fs, server));
  }
  return status;
}

}  // namespace stoa
