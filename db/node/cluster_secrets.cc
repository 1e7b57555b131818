#include "db/node/cluster_secrets.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "db/auth/secrets.h"
#include "db/node/folder_format.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr char kFileName[] = "SECRETS";
constexpr char kFormat[] = "stoa 1";
constexpr size_t kSecretBytes = 32;

}  // namespace

absl::StatusOr<ClusterSecrets> ClusterSecrets::Of(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(
      const std::string contents,
      ReadOrPublish(fs, kFileName,
                    absl::StrCat(kFormat, "\n", auth::RandomHex(kSecretBytes),
                                 "\n", auth::RandomHex(kSecretBytes), "\n")));
  const std::vector<std::string> lines =
      absl::StrSplit(contents, '\n', absl::SkipEmpty());
  if (lines.size() != 3 || lines[0] != kFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "its file ", kFileName, " has a format that this release cannot read"));
  }
  return ClusterSecrets{lines[1], lines[2]};
}

}  // namespace stoa
