#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fsstore/store/files.h"
#include "fsstore/transfer/transfer.h"

namespace stoa::fsstore {

// Copies a file or a tree out of the store, like `cp -Rp`: into `target` if
// that is a local folder, and otherwise as `target`. Folders are merged, and
// each file appears whole. Nothing is written outside `target`, and no
// link below it is followed or replaced.
absl::StatusOr<TransferSummary> Get(const Files& files,
                                    absl::string_view source,
                                    const std::string& target,
                                    const TransferOptions& options = {});

}  // namespace stoa::fsstore
