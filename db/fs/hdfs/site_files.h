#pragma once

#include <filesystem>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::hdfs {

// The properties in Hadoop's configuration files.
class SiteFiles {
 public:
  // The folder must hold core-site.xml, hdfs-site.xml or both.
  static absl::StatusOr<SiteFiles> Load(const std::filesystem::path& folder);

  // With ${NAME} and ${env.NAME} filled in. Empty if it is not set.
  std::string Get(absl::string_view name) const;

 private:
  struct Property {
    std::string value;
    bool is_final = false;
  };

  absl::Status Read(const std::filesystem::path& file, int depth);
  std::string Lookup(absl::string_view name) const;

  absl::flat_hash_map<std::string, Property> properties_;
};

}  // namespace stoa::hdfs
