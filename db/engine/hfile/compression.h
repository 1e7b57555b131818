#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "db/engine/hfile/buffer.h"
#include "stoa/schema.h"

// The streams of Hadoop's codecs.
namespace stoa::hfile {

void AppendCompressed(Compression compression, absl::string_view plain,
                      std::string& out);

// The `size` bytes that `stored` stands for, or nullopt if it is malformed.
// They are in `buffer`, unless there is no compression.
std::optional<absl::string_view> Decompress(Compression compression,
                                            absl::string_view stored,
                                            size_t size, Buffer& buffer);

}  // namespace stoa::hfile
