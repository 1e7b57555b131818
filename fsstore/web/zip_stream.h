#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "apps/http/message.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore::web {

// The last entry of a zip that lacks something. It says what, and why.
inline constexpr char kLeftOutNote[] = "Left out of this zip.txt";

struct ZipContents {
  Path base;  // The names in the zip start below it.
  // At or below `base`. A folder comes with all that it holds.
  std::vector<Path> members;
};

// Reads the store as the body is taken, one file at a time. What the user may
// not read, or is gone by then, is left out. Any other error ends the body
// before the zip's directory, so it cannot pass for whole.
absl::StatusOr<apps::http::BodySource> StreamZip(Files files,
                                                 ZipContents contents);

}  // namespace stoa::fsstore::web
