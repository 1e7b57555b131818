#include "db/base/format_version.h"

#include "absl/strings/str_format.h"

namespace stoa {

absl::Status ReadFormatVersion(ByteReader& reader, uint64_t known,
                               absl::string_view what) {
  const uint64_t version = reader.Varint();
  if (reader.ok() && version > known) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "%s has format version %d, and this release reads version %d; a newer "
        "release of Stoa wrote it, so use that one",
        what, version, known));
  }
  if (version != known) reader.Fail();
  return absl::OkStatus();
}

}  // namespace stoa
