#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/file_system.h"
#include "db/model/requests.h"

// Where the logs of each run of a region server lie.
namespace stoa {

// Meta has a log of its own, so that it can recover first.
enum class LogKind : uint8_t { kData, kMeta };
inline constexpr std::array kLogKinds = {LogKind::kData, LogKind::kMeta};

inline LogKind LogKindOf(RegionId region) {
  return region == kMetaRegion ? LogKind::kMeta : LogKind::kData;
}

std::string LogFolder(absl::string_view server, LogKind kind);
std::string FencedLogFolder(absl::string_view server, LogKind kind);

// Durably moves a server's logs out of its reach. OK if that has been done.
absl::Status FenceLogs(FileSystem& fs, absl::string_view server);

// The servers that have logs, fenced or not.
absl::StatusOr<std::vector<std::string>> ListLogOwners(FileSystem& fs);

// For fenced logs that nothing refers to: a crash on the way can leave any of
// the files.
absl::Status RemoveLogs(FileSystem& fs, absl::string_view server);

}  // namespace stoa
