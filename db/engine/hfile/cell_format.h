#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "db/engine/cursor.h"
#include "db/engine/hfile/format.h"
#include "stoa/cell.h"

namespace stoa::hfile {

inline bool IsStoredType(CellType type) {
  return type == CellType::kPut || type == CellType::kDeleteVersion ||
         type == CellType::kDeleteFamilyVersion ||
         type == CellType::kDeleteColumn || type == CellType::kDeleteFamily;
}

struct StoredCell {
  Cell cell;
  Sequence sequence = 0;
};

// How the cells of one file are laid out in a block with no encoding, and so in
// every decoded block:
//   key length (4), value length (4), key, value,
//   [tags length (2), tags], [sequence number (VLong)]
struct CellFormat {
  bool with_tags = false;
  bool with_sequences = false;

  size_t Size(CellKey key, absl::string_view value, absl::string_view tags,
              Sequence sequence) const {
    return Cell::kHeaderBytes + key.bytes().size() + value.size() +
           (with_tags ? 2 + tags.size() : 0) +
           (with_sequences ? VLongSize(sequence) : 0);
  }

  // Writes Size() bytes and returns their end.
  char* Store(CellKey key, absl::string_view value, absl::string_view tags,
              Sequence sequence, char* to) const {
    to = StoreBigEndian<uint32_t>(key.bytes().size(), to);
    to = StoreBigEndian<uint32_t>(value.size(), to);
    to = std::copy(key.bytes().begin(), key.bytes().end(), to);
    to = std::copy(value.begin(), value.end(), to);
    if (with_tags) {
      to = StoreBigEndian<uint16_t>(tags.size(), to);
      to = std::copy(tags.begin(), tags.end(), to);
    }
    return with_sequences ? StoreVLong(sequence, to) : to;
  }

  // Checks untrusted cells, of which there must be some, and sets `offsets` to
  // the start of each and the end of the last.
  bool Locate(absl::string_view cells, std::vector<uint32_t>& offsets) const;

  // Views one cell that Store wrote or Locate found.
  StoredCell View(absl::string_view bytes) const {
    const char* const start = bytes.data();
    size_t size = Cell::kHeaderBytes + LoadBigEndian<uint32_t>(start) +
                  LoadBigEndian<uint32_t>(start + 4);
    size_t sequence_bytes = bytes.size() - size;
    if (with_tags) {
      const size_t tags_size = LoadBigEndian<uint16_t>(start + size);
      sequence_bytes -= 2 + tags_size;
      if (tags_size > 0) size += 2 + tags_size;
    }
    // The number is the low bytes of the last word, less a VLong's length byte.
    static constexpr uint64_t kAll = -1;
    static constexpr uint64_t kMasks[] = {
        0,          kAll >> 56, kAll >> 56, kAll >> 48, kAll >> 40,
        kAll >> 32, kAll >> 24, kAll >> 16, kAll >> 8,  kAll};
    return {Cell({start, size}),
            LoadBigEndian<uint64_t>(bytes.end() - 8) & kMasks[sequence_bytes]};
  }
};

}  // namespace stoa::hfile
