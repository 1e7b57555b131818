#include "fsstore/transfer/put.h"

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

// The path of the copy. If the source stands for what it holds, that of the
// folder to put that into.
absl::StatusOr<Path> ChoosePath(const Files& files, const Source& source,
                                absl::string_view target) {
  STOA_ASSIGN_OR_RETURN(Path path, Path::Parse(target));
  const absl::StatusOr<Info> existing = files.Stat(path);
  if (existing.ok() && existing->is_folder()) {
    return source.copy_name.empty() ? path : path.Child(source.copy_name);
  }
  if (!absl::IsNotFound(existing.status())) {
    STOA_RETURN_IF_ERROR(existing.status());
  }
  const Path folder =
      MustBeFolder(target, source.info.type) ? path : path.parent();
  STOA_RETURN_IF_ERROR(files.List(folder, {.limit = 1}).status());
  return path;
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

class Putter {
 public:
  using Folder = std::shared_ptr<const LocalFolder>;

  Putter(const Files& files, const TransferOptions& options, const Path& top)
      : files_(files), transfer_(options, top.ToString()) {}

  absl::StatusOr<TransferSummary> Run(const Source& source, const Path& path) {
    if (source.copy_name.empty() && files_.Stat(path).ok()) {
      PutChildren(*source.parent, source.name, path);
    } else {
      PutNode(source.parent, source.name, source.info, path);
    }
    return transfer_.Finish();
  }

 private:
  void PutNode(const Folder& parent, const std::string& name,
               const LocalInfo& info, const Path& path) {
    if (info.type == NodeType::kFile) {
      transfer_.CopyFile(parent->PathOf(name), info.size, [=, this] {
        return PutFile(*parent, name, info, path);
      });
      return;
    }
    const std::string local_path = parent->PathOf(name);
    const absl::StatusOr<Effect> made = MakeFolder(path, info.attributes.mode);
    if (!transfer_.Check(made.status(), local_path)) return;
    transfer_.CountFolder(*made);
    PutChildren(*parent, name, path);
    // After its files, which change its time and may need a laxer mode.
    transfer_.Then([=, this] {
      transfer_.Check(SetAttributes(path, info.attributes, *made), local_path);
    });
  }

  absl::StatusOr<Effect> MakeFolder(const Path& path, uint32_t mode) const {
    const absl::Status made =
        files_.MakeFolder(path, {.mode = mode | S_IRWXU}).status();
    if (made.ok()) return Effect::kCreated;
    if (!absl::IsAlreadyExists(made)) return made;
    STOA_ASSIGN_OR_RETURN(const Info existing, files_.Stat(path));
    if (!existing.is_folder()) return TakenByOtherType(existing.type);
    return transfer_.if_exists() == IfExists::kReplace ? Effect::kReplaced
                                                       : Effect::kKept;
  }

  absl::Status SetAttributes(const Path& folder, const Attributes& attributes,
                             Effect effect) const {
    STOA_RETURN_IF_ERROR(files_.SetModified(folder, attributes.modified));
    const bool has_mode =
        effect == Effect::kCreated && (attributes.mode & S_IRWXU) == S_IRWXU;
    if (has_mode || effect == Effect::kKept) return absl::OkStatus();
    return files_.SetMode(folder, attributes.mode);
  }

  absl::StatusOr<Effect> PutFile(const LocalFolder& parent,
                                 const std::string& name, const LocalInfo& info,
                                 const Path& path) const {
    WriteOptions options = {.must_be_new = true,
                            .modified = info.attributes.modified,
                            .mode = info.attributes.mode};
    absl::StatusOr<Effect> effect = Send(parent, name, path, options);
    if (!absl::IsAlreadyExists(effect.status())) return effect;
    STOA_ASSIGN_OR_RETURN(const Info existing, files_.Stat(path));
    if (existing.is_folder()) return TakenByOtherType(existing.type);
    if (transfer_.if_exists() != IfExists::kReplace) {
      STOA_ASSIGN_OR_RETURN(const bool same, existing.size == info.size
                                                 ? IsStored(parent, name, path)
                                                 : false);
      if (same) return Effect::kKept;
      if (transfer_.if_exists() == IfExists::kKeep)
        return TakenByOtherContent();
      options.mode.reset();  // A file that was made private stays so.
    }
    options.must_be_new = false;
    return Send(parent, name, path, options);
  }

  absl::StatusOr<Effect> Send(const LocalFolder& parent,
                              const std::string& name, const Path& path,
                              const WriteOptions& options) const {
    STOA_ASSIGN_OR_RETURN(const std::unique_ptr<Upload> upload,
                          files_.StartUpload(path, options));
    STOA_RETURN_IF_ERROR(parent.ReadFile(name, [&](absl::string_view piece) {
      STOA_RETURN_IF_ERROR(transfer_.Advance(piece));
      return upload->Write(piece);
    }));
    STOA_ASSIGN_OR_RETURN(const Written written, upload->Commit());
    return written.replaced ? Effect::kReplaced : Effect::kCreated;
  }

  absl::StatusOr<bool> IsStored(const LocalFolder& parent,
                                const std::string& name,
                                const Path& path) const {
    STOA_ASSIGN_OR_RETURN(const std::unique_ptr<Download> download,
                          files_.StartDownload(path));
    return parent.HasContent(name, [&] { return transfer_.Next(*download); });
  }

  void PutChildren(const LocalFolder& parent, const std::string& name,
                   const Path& copy) {
    absl::StatusOr<LocalFolder> opened = parent.OpenFolder(name);
    if (!transfer_.Check(opened.status(), parent.PathOf(name))) return;
    const auto folder = std::make_shared<LocalFolder>(*std::move(opened));
    Twins twins(*folder);
    while (const std::optional<std::string> child = NextName(*folder)) {
      const absl::StatusOr<LocalInfo> info = folder->Inspect(*child);
      const absl::StatusOr<Path> path = copy.Child(*child);
      const std::string local_path = folder->PathOf(*child);
      if (transfer_.Check(info.status(), local_path) &&
          transfer_.Check(path.status(), local_path) &&
          transfer_.Check(twins.Admit(*child), local_path)) {
        PutNode(folder, *child, *info, *path);
      }
    }
  }

  std::optional<std::string> NextName(LocalFolder& folder) {
    if (transfer_.Stopped()) return std::nullopt;
    const absl::StatusOr<std::optional<std::string>> name = folder.NextName();
    return transfer_.Check(name.status(), folder.path()) ? *name : std::nullopt;
  }

  const Files& files_;
  Transfer transfer_;
};

absl::StatusOr<Source> OpenSource(const std::string& path) {
  STOA_ASSIGN_OR_RETURN(const LocalInfo info, InspectPath(path));
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  if (error) {
    return absl::Status(absl::ErrnoToStatusCode(error.value()),
                        error.message());
  }
  STOA_ASSIGN_OR_RETURN(LocalFolder parent,
                        LocalFolder::Open(real.parent_path()));
  std::string name = real.has_filename() ? real.filename() : ".";
  return Source{std::make_shared<LocalFolder>(std::move(parent)),
                std::move(name), std::string(LastName(path)), info};
}

}  // namespace

absl::StatusOr<Source> Source::Open(const std::string& path) {
  if (path.empty())
    return absl::InvalidArgumentError("the local path is empty");
  absl::StatusOr<Source> source = OpenSource(path);
  if (!source.ok()) return WithContext(source.status(), Shown(path));
  return source;
}

absl::StatusOr<TransferSummary> Put(const Files& files, const Source& source,
                                    absl::string_view target,
                                    const TransferOptions& options) {
  STOA_ASSIGN_OR_RETURN(const Path path, ChoosePath(files, source, target));
  return Putter(files, options, path).Run(source, path);
}

}  // namespace stoa::fsstore
