#include "db/engine/hfile/cell_format.h"

#include "db/base/coding.h"
#include "db/model/cell_codec.h"

namespace stoa::hfile {

bool CellFormat::Locate(absl::string_view cells,
                        std::vector<uint32_t>& offsets) const {
  offsets.assign(1, 0);
  ByteReader in(cells);
  do {
    const auto key_size = in.BigEndian<uint32_t>();
    const auto value_size = in.BigEndian<uint32_t>();
    const CellKey key(in.Bytes(key_size));
    in.Bytes(value_size);
    if (with_tags) in.Bytes(in.BigEndian<uint16_t>());
    if (with_sequences) ReadVLong(in);
    if (!in.ok() || !IsWellFormed(key) || !IsStoredType(key.type())) {
      return false;
    }
    offsets.push_back(cells.size() - in.rest().size());
  } while (!in.rest().empty());
  return true;
}

}  // namespace stoa::hfile
