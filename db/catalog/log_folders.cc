#include "db/catalog/log_folders.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kLogsFolder = "wal";
constexpr absl::string_view kFenced = ".fenced";

std::string FencedName(absl::string_view server) {
  return absl::StrCat(server, kFenced);
}

}  // namespace

std::string LogFolder(absl::string_view server, LogKind kind) {
  return absl::StrCat(kLogsFolder, "/", server,
                      kind == LogKind::kMeta ? "/meta" : "/data");
}

std::string FencedLogFolder(absl::string_view server, LogKind kind) {
  return LogFolder(FencedName(server), kind);
}

absl::Status FenceLogs(FileSystem& fs, absl::string_view server) {
  return fs.Fence(JoinPath(kLogsFolder, server),
                  JoinPath(kLogsFolder, FencedName(server)));
}

absl::StatusOr<std::vector<std::string>> ListLogOwners(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(std::vector<std::string> names,
                        ListIfThere(fs, kLogsFolder));
  for (std::string& name : names) {
    name.resize(absl::StripSuffix(name, kFenced).size());
  }
  return names;
}

absl::Status RemoveLogs(FileSystem& fs, absl::string_view server) {
  return fs.Remove(JoinPath(kLogsFolder, FencedName(server)));
}

}  // namespace stoa
