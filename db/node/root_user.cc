#include "db/node/root_user.h"

#include <algorithm>
#include <memory>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "db/coord/zookeeper_coordinator.h"
#include "db/node/folder_format.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kFileName = "CLUSTER";
constexpr absl::string_view kFormat = "stoa 1 ";

// The active master's address and the region servers' names; none if the znode
// cannot be read, or now serves another database.
std::set<std::string> MembersAt(const std::string& zookeeper,
                                const std::string& database_id) {
  const auto view = ConnectToZooKeeper({.address = zookeeper});
  if (!view.ok()) return {};
  std::set<std::string> members = {(*view)->MasterAddress()};
  members.erase("");
  for (const LiveServer& server : (*view)->LiveServers()) {
    if (!absl::StartsWith(server.id.name, database_id)) return {};
    members.insert(server.id.name);
  }
  return members;
}

}  // namespace

absl::StatusOr<std::string> RootUser(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(const std::string contents, ReadFile(fs, kFileName));
  if (!absl::StartsWith(contents, kFormat)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "its file ", kFileName, " has a format that this release cannot read"));
  }
  return std::string(absl::StripSuffix(contents, "\n").substr(kFormat.size()));
}

absl::Status CheckRootIsFreeFor(FileSystem& fs, const std::string& zookeeper) {
  const absl::StatusOr<std::string> user = RootUser(fs);
  if (absl::IsNotFound(user.status())) return absl::OkStatus();
  if (!user.ok() || *user == zookeeper) return user.status();
  STOA_ASSIGN_OR_RETURN(const std::string database_id, DatabaseId(fs));
  const std::set<std::string> theirs = MembersAt(*user, database_id);
  // One znode has many spellings.
  if (theirs.empty() || std::ranges::any_of(MembersAt(zookeeper, database_id),
                                            [&](const std::string& ours) {
                                              return theirs.contains(ours);
                                            })) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "it is in use by servers under another znode; give --zookeeper ", *user,
      ", or stop them first"));
}

absl::Status SetRootUser(FileSystem& fs, const std::string& zookeeper) {
  const absl::StatusOr<std::string> user = RootUser(fs);
  if (user.ok() && *user == zookeeper) return absl::OkStatus();
  if (user.ok()) STOA_RETURN_IF_ERROR(fs.Remove(kFileName));
  const absl::Status published =
      PublishFile(fs, kFileName, absl::StrCat(kFormat, zookeeper, "\n"));
  return absl::IsAlreadyExists(published) ? CheckRootIsFreeFor(fs, zookeeper)
                                          : published;
}

}  // namespace stoa
