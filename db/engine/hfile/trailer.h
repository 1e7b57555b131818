#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/schema.h"

namespace stoa::hfile {

// The end of a file, from which a reader finds everything else.
struct Trailer {
  static constexpr size_t kBytes = 4096;
  static constexpr uint64_t kNoBlock = -1;

  uint64_t file_info_offset = 0;
  uint64_t root_index_offset = 0;
  uint64_t uncompressed_index_bytes = 0;
  uint64_t uncompressed_bytes = 0;
  uint64_t root_index_entries = 0;
  uint64_t meta_index_entries = 0;
  uint64_t cells = 0;
  uint64_t index_levels = 0;
  uint64_t first_data_offset = kNoBlock;
  uint64_t last_data_offset = kNoBlock;
  Compression compression = Compression::kNone;

  std::string Encode() const;
  // The message of an error continues "the trailer ...".
  static absl::StatusOr<Trailer> Decode(absl::string_view bytes);
};

}  // namespace stoa::hfile
