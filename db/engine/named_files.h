#pragma once

#include <set>
#include <vector>

#include "db/engine/manifest.h"

namespace stoa {

// The store files of these entries, and the MOB files that they use.
inline std::set<FileName> FilesNamedBy(
    const std::vector<StoreFileEntry>& entries) {
  std::set<FileName> names;
  for (const StoreFileEntry& entry : entries) {
    names.insert(entry.name);
    for (const MobUse& use : entry.mob) names.insert(use.name);
  }
  return names;
}

}  // namespace stoa
