#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace stoa {

// The CRC32C of `bytes`, continuing from the CRC of whatever came before them.
uint32_t Crc32c(absl::string_view bytes, uint32_t previous = 0);

}  // namespace stoa
