// Reading and writing files, and their versions.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/content.h"
#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Content;
using internal::EarlierContent;
using internal::Node;
using internal::Reached;
using internal::Refusal;
using internal::Target;
using internal::ToHex;
using SharedView = std::shared_ptr<const Files::View>;

// It may be the current one.
absl::StatusOr<EarlierContent> FindVersion(const Node& file,
                                           absl::string_view id,
                                           const Path& path) {
  if (file.content && id == ToHex(file.content->etag)) {
    return EarlierContent{*file.content, file.modified};
  }
  for (const EarlierContent& version : file.versions) {
    if (id == ToHex(version.content.etag)) return version;
  }
  return Refusal(absl::StatusCode::kNotFound, path,
                 absl::StrCat("it has no version '", Shown(id), "'"));
}

absl::StatusOr<Reached> ReachFile(const Files::View& view, const Path& path) {
  STOA_ASSIGN_OR_RETURN(Reached reached, view.Reach(path, &Allowed::read));
  STOA_RETURN_IF_ERROR(RequireType(reached, NodeType::kFile, path));
  return reached;
}

class FileDownload final : public Download {
 public:
  FileDownload(SharedView view, Path path, Reached file)
      : view_(std::move(view)),
        path_(std::move(path)),
        reader_(view_->tree(), file.node.id, *file.node.content),
        info_(std::move(file).ToInfo()) {}

  const Info& info() const override { return info_; }

  absl::Status SetRange(int64_t offset, int64_t length) override {
    if (offset < 0 || length < 0 || offset > info_.size) {
      return Refusal(absl::StatusCode::kOutOfRange, path_,
                     absl::StrFormat("it has %d bytes, so %d cannot be read "
                                     "from offset %d",
                                     info_.size, length, offset));
    }
    reader_.SetRange(offset, std::min(length, info_.size - offset));
    return absl::OkStatus();
  }

  absl::StatusOr<absl::string_view> Next() override {
    absl::StatusOr<absl::string_view> piece = reader_.Next();
    return piece.ok() ? piece : WithContext(piece.status(), path_.ToString());
  }

 private:
  const SharedView view_;
  const Path path_;
  internal::ContentReader reader_;
  const Info info_;
};

absl::StatusOr<Target> AimWrite(const Files::View& view, const Path& path,
                                const WriteOptions& options) {
  if (options.mode) STOA_RETURN_IF_ERROR(internal::CheckMode(*options.mode));
  STOA_ASSIGN_OR_RETURN(Target target, view.Aim(path));
  if (!target.existing) {
    STOA_RETURN_IF_ERROR(RequireRoom(target, path));
    if (!options.if_etag) return target;
    return Refusal(absl::StatusCode::kAborted, path,
                   "it has gone since it was read");
  }
  const Reached& file = *target.existing;
  if (options.must_be_new || file.node.is_folder()) {
    return Taken(path, file.node);
  }
  STOA_RETURN_IF_ERROR(Require(file, &Allowed::write, path));
  if (options.mode && *options.mode != file.node.mode) {
    STOA_RETURN_IF_ERROR(Require(file, &Allowed::change_mode, path));
  }
  STOA_RETURN_IF_ERROR(RequireEtag(file, options.if_etag, path));
  return target;
}

absl::StatusOr<Node> PutContent(const Files::View& view, const Target& target,
                                const Path& path, const WriteOptions& options,
                                const Content& content,
                                absl::string_view bytes) {
  const internal::Tree& tree = view.tree();
  const absl::Time modified = options.modified.value_or(view.now());
  if (target.existing) {
    const Node& old = target.existing->node;
    Node file = tree.WithContent(old, content, modified);
    file.mode = options.mode.value_or(old.mode);
    return tree.Change(old, std::move(file), bytes);
  }
  Node file = view.NewNode(
      target.folder, NodeType::kFile,
      options.mode.value_or(view.InheritPrivacy(target.folder.node, path.name(),
                                                internal::kDefaultFileMode)));
  file.content = content;
  file.modified = modified;
  return tree.Create(target.folder.node, path.name(), std::move(file), bytes);
}

absl::StatusOr<Written> Publish(const Files::View& view, const Path& path,
                                const WriteOptions& options,
                                internal::ContentWriter& writer,
                                absl::string_view last_piece) {
  STOA_ASSIGN_OR_RETURN(const Content content,
                        writer.Finish(view.actor().name, last_piece));
  return internal::Retry([&]() -> absl::StatusOr<Written> {
    STOA_ASSIGN_OR_RETURN(const Target target, AimWrite(view, path, options));
    STOA_ASSIGN_OR_RETURN(Node file, PutContent(view, target, path, options,
                                                content, writer.bytes()));
    writer.Published();
    return view.Wrote(target, std::move(file));
  });
}

class FileUpload final : public Upload {
 public:
  FileUpload(SharedView view, Path path, WriteOptions options)
      : view_(std::move(view)),
        path_(std::move(path)),
        options_(std::move(options)),
        writer_(view_->tree()) {}

  absl::Status Write(absl::string_view piece) override {
    if (status_.ok()) status_ = MakeRoom(piece.size());
    if (status_.ok()) status_ = writer_.Write(piece);
    return status_.ok() ? status_ : WithContext(status_, path_.ToString());
  }

  absl::StatusOr<Written> Commit() override {
    STOA_RETURN_IF_ERROR(Write({}));
    status_ = absl::FailedPreconditionError("its upload has ended");
    return Publish(*view_, path_, options_, writer_, {});
  }

 private:
  absl::Status MakeRoom(size_t bytes) {
    constexpr size_t kSmallBytes = 256 << 10;
    received_bytes_ += bytes;
    if (turn_ || received_bytes_ <= kSmallBytes) return absl::OkStatus();
    turn_ =
        view_->store().large_uploads.Take(view_->tree().options().upload_wait);
    if (turn_) return absl::OkStatus();
    return absl::UnavailableError(
        "too many large uploads are under way; try again");
  }

  const SharedView view_;
  const Path path_;
  const WriteOptions options_;
  size_t received_bytes_ = 0;
  internal::Turns::Turn turn_;
  internal::ContentWriter writer_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Download>> Files::StartDownload(
    const Path& file, const ReadOptions& options) const {
  STOA_ASSIGN_OR_RETURN(Reached reached, ReachFile(*view_, file));
  if (!options.version.empty()) {
    STOA_ASSIGN_OR_RETURN(EarlierContent version,
                          FindVersion(reached.node, options.version, file));
    reached.node.content = std::move(version.content);
    reached.node.modified = version.modified;
  }
  return std::make_unique<FileDownload>(view_, file, std::move(reached));
}

absl::StatusOr<std::unique_ptr<Upload>> Files::StartUpload(
    const Path& file, const WriteOptions& options) const {
  STOA_RETURN_IF_ERROR(AimWrite(*view_, file, options).status());
  return std::make_unique<FileUpload>(view_, file, options);
}

absl::StatusOr<std::string> Files::Read(const Path& file,
                                        const ReadOptions& options) const {
  STOA_ASSIGN_OR_RETURN(const std::unique_ptr<Download> download,
                        StartDownload(file, options));
  std::string content;
  content.reserve(download->info().size);
  while (true) {
    STOA_ASSIGN_OR_RETURN(const absl::string_view piece, download->Next());
    if (piece.empty()) return content;
    content.append(piece.data(), piece.size());
  }
}

absl::StatusOr<Written> Files::Write(const Path& file,
                                     absl::string_view content,
                                     const WriteOptions& options) const {
  if (std::ssize(content) > view_->tree().options().inline_bytes) {
    STOA_RETURN_IF_ERROR(AimWrite(*view_, file, options).status());
  }
  internal::ContentWriter writer(view_->tree());
  return Publish(*view_, file, options, writer, content);
}

absl::StatusOr<std::vector<FileVersion>> Files::ListVersions(
    const Path& file) const {
  STOA_ASSIGN_OR_RETURN(const Reached reached, ReachFile(*view_, file));
  const auto describe = [](const Content& content, absl::Time modified) {
    return FileVersion{ToHex(content.etag), content.size, modified,
                       content.author};
  };
  const Node& node = reached.node;
  std::vector<FileVersion> versions = {describe(*node.content, node.modified)};
  versions.front().current = true;
  STOA_ASSIGN_OR_RETURN(const Retention retention,
                        view_->tree().LoadRetention());
  for (const EarlierContent& version : node.versions) {
    versions.emplace_back(describe(version.content, version.modified)).expires =
        version.replaced + retention.keep_versions;
  }
  return versions;
}

absl::StatusOr<Info> Files::RestoreVersion(const Path& file,
                                           absl::string_view version) const {
  const auto restore = [&](Node& node) -> absl::Status {
    STOA_ASSIGN_OR_RETURN(EarlierContent found,
                          FindVersion(node, version, file));
    if (found.content == node.content) return absl::OkStatus();
    found.content.author = view_->actor().name;
    // With the time of now, or programs that sync would take it for stale.
    node =
        view_->tree().WithContent(node, std::move(found.content), view_->now());
    return absl::OkStatus();
  };
  STOA_ASSIGN_OR_RETURN(Reached restored,
                        view_->Edit(file, &Allowed::write, restore));
  return std::move(restored).ToInfo();
}

}  // namespace stoa::fsstore
