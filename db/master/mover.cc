#include "db/master/mover.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/catalog/meta_rows.h"
#include "db/engine/manifest_cut.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Takes closed regions out of the entry, and returns their manifests.
absl::StatusOr<std::vector<Manifest>> TakeOut(
    TableEntry& entry, const std::vector<RegionRecord>& regions) {
  std::vector<Manifest> manifests;
  for (const RegionRecord& wanted : regions) {
    const auto region =
        std::ranges::find(entry.regions, wanted.id, &RegionRecord::id);
    if (region == entry.regions.end() || region->place.has_owner() ||
        region->place.log) {
      return absl::AbortedError(
          absl::StrCat("region ", wanted.id, " has changed meanwhile"));
    }
    STOA_ASSIGN_OR_RETURN(manifests.emplace_back(),
                          Manifest::Decode(region->manifest));
    entry.regions.erase(region);
  }
  return manifests;
}

}  // namespace

absl::Status Mover::MoveRegions(const std::string& table,
                                absl::Span<const Move> moves) {
  std::vector<RegionRecord> regions;
  Assigner::Homes homes;
  for (const Move& move : moves) {
    regions.push_back(move.region);
    homes[move.region.id] = move.to;
  }
  return WhileClosed(table, regions,
                     [&] { return assigner_.Settle(table, homes); });
}

absl::Status Mover::Split(const std::string& table, const RegionRecord& region,
                          const std::string& key) {
  const KeyRange low{region.place.range.start, key};
  const KeyRange high{key, region.place.range.stop};
  return Reshape(table, {region}, [&](const std::vector<Manifest>& whole) {
    return std::vector<Piece>{{low, CutManifest(whole[0], low)},
                              {high, CutManifest(whole[0], high)}};
  });
}

absl::Status Mover::SplitInTheMiddle(const std::string& table,
                                     const RegionRecord& region) {
  if (!region.place.has_owner()) {
    return absl::AbortedError(
        absl::StrCat("region ", region.id, " is offline"));
  }
  STOA_ASSIGN_OR_RETURN(const std::string key,
                        cluster_.host(region.place.owner).MiddleRow(region.id));
  return key.empty() ? absl::OkStatus() : Split(table, region, key);
}

absl::Status Mover::Merge(const std::string& table, const RegionRecord& low,
                          const RegionRecord& high) {
  const KeyRange range{low.place.range.start, high.place.range.stop};
  return Reshape(table, {low, high}, [&](const std::vector<Manifest>& parts) {
    return std::vector<Piece>{{range, JoinManifests(parts[0], parts[1])}};
  });
}

absl::Status Mover::WhileClosed(const std::string& table,
                                const std::vector<RegionRecord>& regions,
                                absl::FunctionRef<absl::Status()> next) {
  STOA_RETURN_IF_ERROR(mandate_.Check());
  std::vector<RegionId> ids;
  ids.reserve(regions.size());
  for (const RegionRecord& region : regions) ids.push_back(region.id);
  absl::Status status;
  {
    const Assigner::Reservation reservation(assigner_, std::move(ids));
    STOA_RETURN_IF_ERROR(reservation.status());
    status = Release(regions);
    if (status.ok()) status = next();
  }
  if (status.ok()) {
    assigner_.MendSecondaries(table);
  } else {
    // The write may yet land, and only the upkeep will look again.
    assigner_.doubt(table) = true;
    assigner_.Converge(table).IgnoreError();
  }
  return status;
}

absl::Status Mover::Release(const std::vector<RegionRecord>& regions) {
  std::vector<ServerId> owners;
  std::vector<std::vector<Tenure>> tenures;
  for (const RegionRecord& region : regions) {
    if (!region.place.has_owner()) continue;
    const size_t index =
        std::ranges::find(owners, region.place.owner) - owners.begin();
    if (index == owners.size()) {
      owners.push_back(region.place.owner);
      tenures.emplace_back();
    }
    tenures[index].push_back({region.id, region.version.epoch});
  }
  return cluster_.OnEach(owners, [&](RegionHost& host, size_t index) {
    return host.Release(tenures[index]);
  });
}

absl::Status Mover::Reshape(const std::string& table,
                            const std::vector<RegionRecord>& regions,
                            Cutter cut) {
  // The files are local there.
  const ServerId& home = regions[0].place.owner;
  if (!regions[0].place.has_owner()) {
    return absl::AbortedError(
        absl::StrCat("region ", regions[0].id, " is offline"));
  }
  const auto replace = [&](const MetaEditor& editor) {
    STOA_ASSIGN_OR_RETURN(const TableEntry before, catalog_.Find(table));
    STOA_RETURN_IF_ERROR(meta::CheckEnabled(before));
    TableEntry after = before;
    STOA_ASSIGN_OR_RETURN(const std::vector<Manifest> manifests,
                          TakeOut(after, regions));
    const std::vector<Piece> pieces = cut(manifests);
    STOA_ASSIGN_OR_RETURN(RegionId id, editor.NewRegionIds(pieces.size()));
    for (const Piece& piece : pieces) {
      after.regions.push_back({.id = id++,
                               .version = {.epoch = 1},
                               .place = {piece.range, home},
                               .manifest = piece.manifest.Encode()});
    }
    return editor.ReplaceTable(&before, &after);
  };
  return WhileClosed(table, regions, [&] {
    STOA_RETURN_IF_ERROR(mandate_.Use(replace));
    if (cluster_.host(home).Reconcile(table).ok()) return absl::OkStatus();
    return mandate_.Persist([&] { return assigner_.Converge(table); });
  });
}

}  // namespace stoa
