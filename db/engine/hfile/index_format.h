#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/base/coding.h"
#include "db/engine/hfile/block.h"
#include "db/engine/hfile/format.h"

// The two forms in which a list of blocks is stored.
namespace stoa::hfile {

struct IndexEntry {
  BlockLocation location;
  std::string key;
};

// The form of the root of the data index, and of the meta and Bloom indexes:
// for each entry its location, key length (VLong) and key.
void AppendRootEntries(absl::Span<const IndexEntry> entries, std::string& out);
std::vector<IndexEntry> ReadRootEntries(uint64_t count, ByteReader& in);

// The form of the lower levels: the count (4), the offset of each entry and of
// their end (4), then for each entry its location and key.
std::string EncodeIndexBlock(absl::Span<const IndexEntry> entries);
// Makes `block` a view of `payload`, unless that is malformed or empty.
bool DecodeIndexBlock(absl::string_view payload, Block& block);

}  // namespace stoa::hfile
