#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/catalog/records.h"
#include "db/fs/file_system.h"
#include "db/protocol/data_service.h"

namespace stoa {

// No table of a user's can have this name.
inline constexpr absl::string_view kMetaTable = ".meta";

// Reads and changes what meta says, of itself too. Thread-safe; every call
// blocks.
//
// Each change is atomic and conditional: ABORTED means that its premise no
// longer holds. After any other error it may yet take effect, until Settle
// returns OK.
class Catalog {
 public:
  Catalog(FileSystem& fs, DataService& meta_server)
      : fs_(fs), meta_server_(meta_server) {}

  // The table with this canonical name if it exists, or with an empty name all
  // but meta.
  absl::StatusOr<std::vector<TableEntry>> Read(absl::string_view table) const;
  // Takes a name as a user gave it. NOT_FOUND if there is no such table.
  absl::StatusOr<TableEntry> Find(absl::string_view name) const;
  absl::StatusOr<std::vector<std::string>> ListTables() const;
  // Without the default one, which is not stored.
  absl::StatusOr<std::vector<std::string>> ListNamespaces() const;

  // Waits until every earlier change has taken effect or never will.
  absl::Status Settle() const;

  // For a region's owner: stores the record, unless a higher version is there.
  absl::Status Commit(absl::string_view table,
                      const RegionRecord& record) const;

  // The rest is for the master.
  absl::Status AddNamespace(absl::string_view name) const;
  absl::Status RemoveNamespace(absl::string_view name) const;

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

 private:
  absl::StatusOr<Row> Write(WriteRequest request) const;

  FileSystem& fs_;
  DataService& meta_server_;
};

}  // namespace stoa
