#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/catalog/records.h"
#include "db/fs/file_system.h"
#include "db/protocol/data_service.h"

namespace stoa {

// No table of a user's can have this name.
inline constexpr absl::string_view kMetaTable = ".meta";

// Reads what meta says, of itself too, and takes the commits of regions'
// owners. Thread-safe; every call blocks.
//
// Each change is atomic and conditional: ABORTED means that its premise no
// longer holds. After any other error it may yet take effect.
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

  // Whether the master is to balance regions by itself.
  absl::StatusOr<bool> IsBalancing() const;

  // For a region's owner: stores the record, unless a higher version is there.
  absl::Status Commit(absl::string_view table,
                      const RegionRecord& record) const;

  FileSystem& fs() const { return fs_; }
  DataService& meta_server() const { return meta_server_; }

 private:
  FileSystem& fs_;
  DataService& meta_server_;
};

}  // namespace stoa
