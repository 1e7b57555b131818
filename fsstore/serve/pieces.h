#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fsstore/store/files.h"
#include "stoa/status.h"

namespace stoa::fsstore {

// Cuts a download, which must outlast it, into pieces fit for the network.
class Pieces {
 public:
  static constexpr size_t kMaxBytes = 256 << 10;

  explicit Pieces(Download& download) : download_(&download) {}

  // What Next will return.
  absl::StatusOr<absl::string_view> Peek() {
    if (unsent_.empty()) {
      STOA_ASSIGN_OR_RETURN(unsent_, download_->Next());
    }
    return unsent_.substr(0, kMaxBytes);
  }

  // As Download::Next.
  absl::StatusOr<absl::string_view> Next() {
    STOA_ASSIGN_OR_RETURN(const absl::string_view piece, Peek());
    unsent_.remove_prefix(piece.size());
    return piece;
  }

 private:
  Download* download_;
  absl::string_view unsent_;
};

}  // namespace stoa::fsstore
