#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fsstore/store/files.h"
#include "fsstore/transfer/local_folder.h"
#include "fsstore/transfer/transfer.h"

namespace stoa::fsstore {

// A local file or folder that exists and can be stored.
struct Source {
  // Follows a link at `path` itself.
  static absl::StatusOr<Source> Open(const std::string& path);

  std::shared_ptr<const LocalFolder> parent;
  std::string name;       // In `parent`, with links resolved.
  std::string copy_name;  // The LastName of the path as given.
  LocalInfo info;
};

// Copies a file or a tree into the store, like `cp -Rp`: into `target` if that
// is a folder, and otherwise as `target`. Folders are merged.
absl::StatusOr<TransferSummary> Put(const Files& files, const Source& source,
                                    absl::string_view target,
                                    const TransferOptions& options = {});

}  // namespace stoa::fsstore
