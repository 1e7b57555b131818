#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "db/engine/hfile/buffer.h"
#include "db/engine/hfile/cell_format.h"
#include "stoa/schema.h"

// The payloads of data blocks, to and from cells in their CellFormat.
namespace stoa::hfile {

// As the file info spells it.
absl::string_view EncodingName(Encoding encoding);
std::optional<Encoding> EncodingNamed(absl::string_view name);

inline BlockType DataBlockType(Encoding encoding) {
  return encoding == Encoding::kNone ? BlockType::kData
                                     : BlockType::kEncodedData;
}

// `cells` are of one family, and `offsets` has the start of each and the end of
// the last. The payload is in `buffer`, unless there is no encoding.
absl::string_view EncodeCells(Encoding encoding, CellFormat format,
                              absl::string_view cells,
                              absl::Span<const uint32_t> offsets,
                              std::string& buffer);

// The cells, yet to be checked, or nullopt if `payload` is malformed. They are
// in `buffer`, unless `payload` has them as they are.
std::optional<absl::string_view> DecodeCells(Encoding encoding,
                                             CellFormat format,
                                             absl::string_view payload,
                                             Buffer& buffer);

}  // namespace stoa::hfile
