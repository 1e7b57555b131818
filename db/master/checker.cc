#include "db/master/checker.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/parallel.h"
#include "db/catalog/log_folders.h"
#include "db/engine/manifest.h"
#include "db/engine/named_files.h"
#include "db/engine/open_file.h"
#include "db/master/secondaries.h"
#include "db/master/survey.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr size_t kThreads = 16;
constexpr int64_t kCacheBytes = 4 << 20;

using Problems = std::set<std::string>;

std::string Sentence(const TableEntry& entry, const RegionRecord& region,
                     absl::string_view problem) {
  return absl::StrCat("table '", entry.name(), "', region ", region.id, ": ",
                      problem);
}

void CheckRanges(const TableEntry& entry, Problems& problems) {
  std::string covered;  // Up to here.
  for (const RegionRecord& region : entry.regions) {
    const KeyRange& range = region.place.range;
    const bool first = &region == entry.regions.data();
    if (range.start != covered || (!first && covered.empty())) {
      problems.insert(
          Sentence(entry, region,
                   absl::StrCat("it starts at '", Printable(range.start),
                                "', but the one before it ends at '",
                                Printable(covered), "'")));
    }
    covered = range.stop;
  }
  if (!covered.empty() || entry.regions.empty()) {
    problems.insert(absl::StrCat("table '", entry.name(),
                                 "': no region has the rows from '",
                                 Printable(covered), "' on"));
  }
}

// Returns the first thing that is wrong.
absl::Status CheckFiles(FileSystem& fs, BlockCache& cache,
                        const RegionRecord& region) {
  if (const auto& log = region.place.log) {
    STOA_RETURN_IF_ERROR(WithContext(
        fs.List(FencedLogFolder(log->server, LogKindOf(region.id))).status(),
        "it needs a log"));
  }
  STOA_ASSIGN_OR_RETURN(const Manifest manifest,
                        Manifest::Decode(region.manifest));
  for (const FileName& name : FilesNamedBy(manifest.files)) {
    STOA_RETURN_IF_ERROR(OpenNamedFile(fs, cache, name).status());
  }
  return absl::OkStatus();
}

void CheckFiles(FileSystem& fs, const TableEntry& entry, Problems& problems) {
  BlockCache cache(kCacheBytes);
  std::vector<absl::Status> results(entry.regions.size());
  InParallel(results.size(), kThreads, [&](size_t i) {
    return results[i] = CheckFiles(fs, cache, entry.regions[i]);
  }).IgnoreError();
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].ok()) continue;
    problems.insert(Sentence(entry, entry.regions[i], results[i].message()));
  }
}

absl::Status Look(const Cluster& cluster, const Catalog& catalog,
                  Problems& problems) {
  STOA_RETURN_IF_ERROR(cluster.CheckOneDatabase());
  STOA_ASSIGN_OR_RETURN(const std::vector<TableEntry> meta,
                        catalog.Read(kMetaTable));
  CheckFiles(cluster.fs, meta[0], problems);
  const Survey of_meta = Survey::Of(cluster, {}, kMetaTable);
  if (of_meta.servers.empty()) {
    return absl::UnavailableError("no region server is alive");
  }
  for (const Survey::Server& server : of_meta.servers) {
    if (!server.answered.ok()) problems.emplace(server.answered.message());
  }
  if (!std::ranges::any_of(of_meta.servers, &Survey::Server::has_meta)) {
    return absl::UnavailableError(
        "no region server serves meta, so no table can be checked");
  }

  STOA_ASSIGN_OR_RETURN(const Survey survey, Survey::Take(cluster, catalog));
  for (const TableEntry& entry : survey.tables) {
    CheckRanges(entry, problems);
    CheckFiles(cluster.fs, entry, problems);
    for (const RegionRecord& region : entry.regions) {
      for (const std::string& problem :
           ProblemsOfSecondaries(survey, entry, region)) {
        problems.insert(Sentence(entry, region, problem));
      }
      const std::string problem = survey.Problem(entry, region);
      if (problem.empty()) continue;
      problems.insert(Sentence(entry, region, "not served: " + problem));
    }
  }
  return absl::OkStatus();
}

Problems LookOnce(const Cluster& cluster, const Catalog& catalog) {
  Problems problems;
  const absl::Status status = Look(cluster, catalog, problems);
  if (!status.ok()) problems.emplace(status.message());
  return problems;
}

}  // namespace

// A compaction or a move can make anything look wrong once.
std::vector<std::string> FindProblems(const Cluster& cluster,
                                      const Catalog& catalog) {
  Problems problems = LookOnce(cluster, catalog);
  if (!problems.empty()) problems = LookOnce(cluster, catalog);
  return {problems.begin(), problems.end()};
}

}  // namespace stoa
