#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/engine/hfile/buffer.h"
#include "db/engine/hfile/format.h"
#include "stoa/schema.h"

// What surrounds the payload of every block: header, compression, checksums.
namespace stoa::hfile {

inline constexpr size_t kBlockHeaderBytes = 33;

// The largest payload whose uncompressed block is at most `block_bytes` long.
// Allocators round a size just above a power of two up by a quarter, so blocks
// that keep within their size waste no cache.
size_t PayloadRoom(int block_bytes);

// `previous_offset` is that of the last block of the same type, or -1.
void AppendBlock(BlockType type, absl::string_view payload,
                 Compression compression, int64_t previous_offset,
                 std::string& out);

// The size of the block that starts with `header`, which is not verified.
uint64_t ClaimedBlockSize(absl::string_view header);

// Verifies a whole block and returns its payload, which is in `buffer` if it
// was compressed. The message of an error continues "the block ...".
absl::StatusOr<absl::string_view> UnpackBlock(BlockType type,
                                              absl::string_view block,
                                              Compression compression,
                                              Buffer& buffer);

}  // namespace stoa::hfile
