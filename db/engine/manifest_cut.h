#pragma once

#include "db/engine/manifest.h"
#include "stoa/query.h"

// The manifests of the regions that a split or a merge makes. They name the old
// regions' files, so nothing is copied. The old regions must be closed, with no
// log left to replay. Pure functions.
namespace stoa {

// For the region that takes over `part` of the range of `whole`.
Manifest CutManifest(const Manifest& whole, const KeyRange& part);

// For the region that takes over two neighbours.
Manifest JoinManifests(const Manifest& low, const Manifest& high);

}  // namespace stoa
