#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fsstore/store/info.h"

struct archive;

namespace stoa::fsstore::web {

// Writes a zip from front to back, with names marked as UTF-8 and with Zip64
// where it is needed. It does not compress: most large files are compressed
// already, and trying again is slower than a local network. It keeps the name
// of each entry until the end. For one thread at a time.
class ZipWriter {
 public:
  static absl::StatusOr<std::unique_ptr<ZipWriter>> Create();
  ~ZipWriter();

  // `name` has "/" between its parts. Write must then be given `info.size`
  // bytes.
  absl::Status Add(absl::string_view name, const Info& info);
  absl::Status Write(absl::string_view piece);
  absl::Status Finish();

  size_t output_bytes() const { return output_.size(); }
  // What has been made since the last call.
  std::string TakeOutput() { return std::exchange(output_, {}); }

 private:
  ZipWriter();
  absl::Status Check(bool succeeded) const;

  std::string output_;
  archive* const archive_;
};

}  // namespace stoa::fsstore::web
