#include "db/base/crc32c.h"

#include <isa-l/crc.h>

namespace stoa {

uint32_t Crc32c(absl::string_view bytes, uint32_t previous) {
  // ISA-L only reads the buffer, and leaves both inversions to its caller.
  auto* data =
      reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~previous);
}

}  // namespace stoa
