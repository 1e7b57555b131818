#include "fsstore/transfer/put.h"

#include <deque>
#include <filesystem>
#include <future>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

// How many of a folder's subfolders are created ahead of the walk.
constexpr size_t kFoldersAhead = 32;

// Where a copy goes.
struct Place {
  NodeId folder;
  std::string name;  // Empty: what the source holds goes into `folder` itself.
  // Folders inside a copy keep the times of their originals.
  bool touch_folder = false;
  std::string shown_path;  // Of the top of the copy only.
};

absl::StatusOr<Place> ChoosePlace(const Store& store, const Source& source,
                                  absl::string_view target) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(target));
  const absl::StatusOr<Entry> folder = store.FindFolder(path);
  if (folder.ok()) {
    const bool needs_slash = !path.is_root() && !source.copy_name.empty();
    return Place{
        folder->id, source.copy_name, true,
        path.ToString() + (needs_slash ? "/" : "") + Shown(source.copy_name)};
  }
  const bool is_no_folder = absl::IsNotFound(folder.status()) ||
                            absl::IsFailedPrecondition(folder.status());
  if (!is_no_folder || MustBeFolder(target, source.info.type)) {
    return folder.status();
  }
  STOA_ASSIGN_OR_RETURN(const Entry parent, store.FindFolder(path.parent()));
  return Place{parent.id, path.names().back(), true, path.ToString()};
}

// Finds the names of one local folder that the store takes for the same name,
// so that neither overwrites the other. It remembers only names that are not in
// NFC, which are rare; the one in NFC, if any, wins.
class Twins {
 public:
  explicit Twins(const LocalFolder& folder) : folder_(folder) {}

  absl::Status Admit(const std::string& name) {
    STOA_ASSIGN_OR_RETURN(const std::string key, NameKey(name));
    if (key == name ||
        (!folder_.Inspect(key).ok() && keys_.insert(key).second)) {
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError(
        "its folder has another name that differs only in how Unicode composes "
        "it; rename one of the two");
  }

 private:
  const LocalFolder& folder_;
  absl::flat_hash_set<std::string> keys_;
};

class Upload {
 public:
  Upload(const Store& store, const std::string& owner, Transfer transfer)
      : store_(store), owner_(owner), transfer_(std::move(transfer)) {}

  absl::StatusOr<TransferSummary> Run(const Source& source,
                                      const Place& place) {
    if (source.info.type == NodeType::kFile) {
      PutFile(source.parent, source.name, source.info, place);
    } else if (place.name.empty()) {
      PutChildren(source.parent, source.name, place.folder, 0);
    } else {
      FinishFolder(source.parent, StartFolder(source.name, source.info, place),
                   0);
    }
    return transfer_.Finish();
  }

 private:
  struct StartedFolder {
    std::string local_name;
    std::future<absl::StatusOr<Written>> made;
  };

  std::future<absl::StatusOr<Written>> Write(const LocalInfo& info,
                                             const Place& place,
                                             std::string content) const {
    return store_.Write({.folder = place.folder,
                         .name = place.name,
                         .type = info.type,
                         .content = std::move(content),
                         .attributes = info.attributes,
                         .owner = owner_,
                         .if_exists = transfer_.replaces() ? IfExists::kReplace
                                                           : IfExists::kKeep,
                         .touch_folder = place.touch_folder});
  }

  void PutFile(const LocalFolder& parent, const std::string& name,
               const LocalInfo& info, const Place& place) {
    std::string path = parent.PathOf(name);
    transfer_.MakeRoom(info.size);
    absl::StatusOr<std::string> content = parent.ReadFile(name);
    if (!transfer_.Check(content.status(), path)) return;
    const int64_t size = std::ssize(*content);
    transfer_.AddStep(
        size, [this, size, path = std::move(path),
               written = Write(info, place, *std::move(content))]() mutable {
          const absl::StatusOr<Written> file = written.get();
          if (Stored(file, path)) transfer_.CountFile(file->effect, size);
        });
  }

  StartedFolder StartFolder(const std::string& name, const LocalInfo& info,
                            const Place& place) const {
    return {name, Write(info, place, "")};
  }

  void FinishFolder(const LocalFolder& parent, StartedFolder folder,
                    int depth) {
    const absl::StatusOr<Written> made = folder.made.get();
    if (!Stored(made, parent.PathOf(folder.local_name))) return;
    transfer_.CountFolder(made->effect);
    PutChildren(parent, folder.local_name, made->id, depth);
  }

  void PutChildren(const LocalFolder& parent, const std::string& name,
                   NodeId copy, int depth) {
    absl::StatusOr<LocalFolder> folder = parent.OpenFolder(name);
    if (!transfer_.Check(folder.status(), parent.PathOf(name))) return;
    Twins twins(*folder);
    std::deque<StartedFolder> ahead;
    const auto finish_oldest = [&] {
      FinishFolder(*folder, std::move(ahead.front()), depth + 1);
      ahead.pop_front();
    };
    while (const std::optional<std::string> child = NextName(*folder)) {
      const std::string path = folder->PathOf(*child);
      const absl::StatusOr<LocalInfo> info = folder->Inspect(*child);
      if (!transfer_.Check(info.status(), path) ||
          !transfer_.Check(twins.Admit(*child), path)) {
        continue;
      }
      if (info->type == NodeType::kFile) {
        PutFile(*folder, *child, *info, {copy, *child});
      } else if (transfer_.CheckDepth(depth + 1, path)) {
        ahead.push_back(StartFolder(*child, *info, {copy, *child}));
        if (ahead.size() > kFoldersAhead) finish_oldest();
      }
    }
    while (!ahead.empty()) finish_oldest();
  }

  std::optional<std::string> NextName(LocalFolder& folder) {
    if (transfer_.Stopped()) return std::nullopt;
    const absl::StatusOr<std::optional<std::string>> name = folder.NextName();
    return transfer_.Check(name.status(), folder.path()) ? *name : std::nullopt;
  }

  bool Stored(const absl::StatusOr<Written>& result, const std::string& path) {
    return transfer_.Check(WithContext(result.status(), "in the store"), path);
  }

  const Store& store_;
  const std::string& owner_;
  Transfer transfer_;
};

absl::StatusOr<Source> OpenSource(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(const LocalInfo info, InspectPath(path));
  if (info.type == NodeType::kFile) {
    STOA_RETURN_IF_ERROR(CheckFileSize(info.size));
  }
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  if (error) {
    return absl::Status(absl::ErrnoToStatusCode(error.value()),
                        error.message());
  }
  STOA_ASSIGN_OR_RETURN(LocalFolder parent,
                        LocalFolder::Open(real.parent_path()));
  std::string name = real.has_filename() ? real.filename() : ".";
  return Source{std::move(parent), std::move(name), std::string(LastName(path)),
                info};
}

}  // namespace

absl::StatusOr<Source> Source::Open(const std::string& path) {
  if (path.empty())
    return absl::InvalidArgumentError("the local path is empty");
  absl::StatusOr<Source> source = OpenSource(path);
  if (!source.ok()) return WithContext(source.status(), Shown(path));
  return source;
}

absl::StatusOr<TransferSummary> Put(const Store& store, const Source& source,
                                    absl::string_view target,
                                    const std::string& owner,
                                    const TransferOptions& options) {
  STOA_ASSIGN_OR_RETURN(const Place place, ChoosePlace(store, source, target));
  return Upload(store, owner, Transfer(options, place.shown_path))
      .Run(source, place);
}

}  // namespace stoa::fsstore
