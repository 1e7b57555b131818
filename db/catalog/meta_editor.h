#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/catalog/catalog.h"

namespace stoa {

// The master's changes to meta, under one epoch. They are ABORTED once anybody
// has claimed another; otherwise they end as those of a Catalog do.
class MetaEditor {
 public:
  // Starts an epoch. Every change of an earlier one, by this master or any
  // other, has then taken effect or never will.
  static absl::StatusOr<MetaEditor> Claim(const Catalog& catalog);

  absl::Status AddNamespace(absl::string_view name) const;
  absl::Status RemoveNamespace(absl::string_view name) const;
  absl::Status SetBalancing(bool on) const;

  // Ids for `count` regions; returns the first.
  absl::StatusOr<RegionId> NewRegionIds(size_t count) const;

  // Turns `before` into `after`; null stands for no table. Regions that both
  // have are left to their owners.
  absl::Status ReplaceTable(const TableEntry* before,
                            const TableEntry* after) const;

  // Stores the placement of each record and starts its next epoch, provided
  // that it still has the version given.
  absl::Status Assign(absl::string_view table,
                      absl::Span<const RegionRecord> regions) const;

  // Stores the secondaries that differ between two entries with the same
  // regions. Unlike the other changes, it is atomic only for each region.
  absl::Status ReplaceSecondaries(const TableEntry& before,
                                  const TableEntry& after) const;

 private:
  MetaEditor(DataService& meta_server, std::string epoch)
      : meta_server_(meta_server), epoch_(std::move(epoch)) {}

  absl::StatusOr<Row> Write(WriteRequest request) const;

  DataService& meta_server_;
  std::string epoch_;  // As its cell holds it.
};

}  // namespace stoa
