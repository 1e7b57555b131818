#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "db/model/requests.h"

namespace stoa {

// Holds a folder for each region, with the files that the region wrote.
inline constexpr absl::string_view kDataFolder = "data";

std::string RegionFolder(RegionId region);

// Names a store file or a MOB file after its writer, so that no two writers
// ever choose one name, and the master can tell whether the writer is still at
// work.
struct FileName {
  RegionId region = 0;
  uint64_t epoch = 0;
  uint64_t number = 0;
  bool mob = false;

  // "REGION-EPOCH-NUMBER.hfile" or ".mob"; nullopt for anything else.
  static std::optional<FileName> Parse(absl::string_view text);
  std::string ToString() const;
  std::string Path() const;

  auto operator<=>(const FileName&) const = default;
};

}  // namespace stoa
