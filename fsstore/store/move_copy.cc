// Moving and copying.

#include <algorithm>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/content.h"
#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Conflict;
using internal::Content;
using internal::ContentWriter;
using internal::Node;
using internal::Reached;
using internal::Refusal;
using internal::Target;
using internal::Tree;

bool ReplacesContent(const Reached& source, const Target& target) {
  return target.existing && !target.existing->node.is_folder() &&
         !source.node.is_folder();
}

// What a move and a copy both ask of their target.
absl::Status CheckTarget(const Reached& source, const Target& target,
                         const Path& to, bool overwrite) {
  const auto refuse = [&](absl::string_view reason) {
    return Refusal(absl::StatusCode::kFailedPrecondition, to, reason);
  };
  if (source.Holds(target.folder)) return refuse("it lies inside the source");
  if (!target.existing) return RequireRoom(target, to);
  const Reached& existing = *target.existing;
  if (existing.node.id == source.node.id) return refuse("it is the source");
  if (!overwrite) return Taken(to, existing.node);
  if (existing.Holds(source)) return refuse("the source lies inside it");
  return Require(
      existing,
      ReplacesContent(source, target) ? &Allowed::write : &Allowed::remove, to);
}

bool IsWorkOf(const Node& file, const std::string& user) {
  return !file.is_folder() && file.owner == user &&
         std::ranges::all_of(file.Contents(), [&](const Content& content) {
           return content.author == user;
         });
}

// What leaves a home passes its trash by, and a folder could take along what is
// private. So a guest may take only files that hold nobody else's work.
absl::Status CheckLeavingHome(const Files::View& view, const Reached& source,
                              const Target& target, const Path& from) {
  const Reached& there = target.existing ? *target.existing : target.folder;
  if (source.role == internal::Role::kHomeOwner ||
      source.location.home == there.location.home ||
      IsWorkOf(source.node, view.actor().name)) {
    return absl::OkStatus();
  }
  return Refusal(
      absl::StatusCode::kPermissionDenied, from,
      absl::StrCat("only ", source.location.home,
                   " can move it out of that home; copy it instead"));
}

absl::StatusOr<Written> Respell(const Files::View& view, const Reached& source,
                                const Path& to) {
  Reached same = source;
  // Through a share, `to` can be the same file by another name.
  if (NameKey(to.name()).value_or("") == source.node.place.key()) {
    same.node.place.name = to.name();
    STOA_ASSIGN_OR_RETURN(same.node,
                          view.tree().Change(source.node, same.node));
  }
  return Written{std::move(same).ToInfo()};
}

// How a file or folder is moved onto one that exists.
enum class Way : uint8_t {
  kMerge,         // It ends, and its contents become the target's newest.
  kReturn,        // It was set aside, and takes in the file that has its name.
  kCopyAndTrash,  // Its versions and shares can be restored with it.
  kTrashTarget,
};

// None of them loses a content or a share, or shows a private content to more
// users.
Way ChooseWay(const Reached& source, const Target& target) {
  if (!ReplacesContent(source, target)) return Way::kTrashTarget;
  const Node& file = source.node;
  const Node& old = target.existing->node;
  const bool temporary = LooksTemporary(file.place.name);
  const bool set_aside = temporary && file.origin &&
                         file.origin->folder == file.place.folder &&
                         !LooksTemporary(file.origin->name);
  if (set_aside && file.place.folder == old.place.folder &&
      NameKey(file.origin->name).value_or("") == old.place.key() &&
      target.existing->may.remove && old.grants.empty() &&
      !WouldExpose(old, file) && Tree::FitToMerge(old)) {
    return Way::kReturn;
  }
  const bool draft = temporary && !set_aside;
  if (WouldExpose(file, old) ||
      (file.is_private() && !draft && !old.grants.empty())) {
    return Way::kTrashTarget;
  }
  const bool merges =
      file.versions.empty() || (draft && Tree::FitToMerge(file));
  return merges && file.grants.empty() ? Way::kMerge : Way::kCopyAndTrash;
}

absl::StatusOr<Node> MoveToFreeName(const Files::View& view,
                                    const Reached& source, const Node& folder,
                                    const std::string& name) {
  Node node = source.node;
  if (!node.is_folder() && source.may.change_mode) {
    node.mode = view.InheritPrivacy(folder, name, node.mode);
  }
  if (node.mode != source.node.mode) {
    STOA_ASSIGN_OR_RETURN(node, view.tree().Change(source.node, node));
  }
  STOA_ASSIGN_OR_RETURN(const Node noted,
                        view.NoteIfSetAside(folder, node, name));
  return view.tree().Move(node, noted, name, view.Departure(node));
}

// What has changed since it was copied stays, as if it had been written after
// the move.
absl::Status TrashIfUnchanged(const Files::View& view, const Reached& copied,
                              const Path& path) {
  return internal::Retry([&]() -> absl::Status {
    const absl::StatusOr<Reached> now = view.Reach(path, &Allowed::remove);
    if (absl::IsNotFound(now.status())) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(now.status());
    if (now->node.id != copied.node.id || now->etag() != copied.etag()) {
      return absl::OkStatus();
    }
    return view.MoveToTrash(*now);
  });
}

// One call of Copy. A folder is filled while it is staged, so it appears whole,
// and upkeep removes one that a crash left.
class Copier {
 public:
  Copier(const Files::View& view, const Path& from, const Path& to,
         const CopyOptions& options)
      : view_(view),
        tree_(view.tree()),
        from_(from),
        to_(to),
        options_(options) {}

  absl::StatusOr<Written> Run(Reached source) {
    source_ = std::move(source);
    if (source_.imaginary) return Require(source_, &Allowed::write, from_);
    STOA_ASSIGN_OR_RETURN(const Target target, Aim());
    destination_ = target.folder;
    return source_.node.is_folder() ? CopyFolder() : CopyFile();
  }

 private:
  absl::StatusOr<Target> Aim() const {
    STOA_ASSIGN_OR_RETURN(Target target, view_.Aim(to_));
    STOA_RETURN_IF_ERROR(CheckTarget(source_, target, to_, options_.overwrite));
    return target;
  }

  // Trashes what is in the way and is not to get a new version. That ends the
  // attempt, as a conflict.
  absl::Status MakeWay(const Target& target) {
    if (!target.existing) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(view_.MoveToTrash(*target.existing));
    made_way_ = true;
    return Conflict();
  }

  Written Done(const Target& target, Node node) const {
    Written written = view_.Wrote(target, std::move(node));
    written.replaced |= made_way_;
    return written;
  }

  Node Like(const Node& original, std::optional<Content> content) const {
    Node copy = view_.NewNode(destination_, original.type, original.mode);
    copy.modified = original.modified;
    copy.properties = original.properties;
    copy.content = std::move(content);
    return copy;
  }

  absl::StatusOr<Written> CopyFile() {
    const Node& original = source_.node;
    ContentWriter writer(tree_);
    STOA_ASSIGN_OR_RETURN(const Content content,
                          writer.CopyFrom(original, view_.actor().name));
    return internal::Retry([&]() -> absl::StatusOr<Written> {
      STOA_ASSIGN_OR_RETURN(const Target target, Aim());
      absl::StatusOr<Node> copy;
      if (ReplacesContent(source_, target)) {
        const Node& old = target.existing->node;
        Node file = tree_.WithContent(old, content, original.modified);
        file.properties = original.properties;
        copy = tree_.Change(old, std::move(file), writer.bytes());
      } else {
        STOA_RETURN_IF_ERROR(MakeWay(target));
        Node file = Like(original, content);
        file.mode =
            view_.InheritPrivacy(target.folder.node, to_.name(), file.mode);
        copy = tree_.Create(target.folder.node, to_.name(), std::move(file),
                            writer.bytes());
      }
      STOA_RETURN_IF_ERROR(copy.status());
      writer.Published();
      return Done(target, *std::move(copy));
    });
  }

  absl::StatusOr<Written> CopyFolder() {
    STOA_ASSIGN_OR_RETURN(staged_, tree_.Stage(destination_.node.id, to_.name(),
                                               Like(source_.node, {}), {}));
    const absl::Status filled =
        options_.shallow ? absl::OkStatus() : Fill(source_, staged_, from_);
    absl::StatusOr<Written> written =
        filled.ok() ? internal::Retry([this] { return Link(); }) : filled;
    // The link may have been made after all, which this finds out.
    if (!written.ok()) tree_.PurgeIfUnlinked(staged_).IgnoreError();
    return written;
  }

  absl::StatusOr<Written> Link() {
    STOA_ASSIGN_OR_RETURN(const Target target, Aim());
    if (target.folder.node.id != destination_.node.id) {
      return Refusal(absl::StatusCode::kFailedPrecondition, to_.parent(),
                     "it was replaced during the copy");
    }
    STOA_RETURN_IF_ERROR(MakeWay(target));
    STOA_RETURN_IF_ERROR(tree_.KeepStaged(staged_));
    STOA_RETURN_IF_ERROR(tree_.Link(target.folder.node, staged_));
    return Done(target, staged_);
  }

  // The depth of this recursion is that of a Path at most.
  absl::Status Fill(const Reached& original, const Node& copy,
                    const Path& path) {
    for (PageOptions page;;) {
      STOA_ASSIGN_OR_RETURN(const PageOf<Reached> children,
                            view_.Children(original, page));
      const std::vector<Reached>& items = children.items;
      std::vector<Path> paths(items.size());
      std::vector<Node> copies(items.size());
      STOA_RETURN_IF_ERROR(
          internal::InParallel(items.size(), [&](size_t i) -> absl::Status {
            STOA_ASSIGN_OR_RETURN(paths[i],
                                  path.Child(items[i].node.place.name));
            STOA_RETURN_IF_ERROR(Require(items[i], &Allowed::read, paths[i]));
            STOA_ASSIGN_OR_RETURN(copies[i], CopyInto(copy, items[i].node));
            return absl::OkStatus();
          }));
      if (view_.now() - *staged_.unlinked > tree_.options().abandon_after / 4) {
        STOA_RETURN_IF_ERROR(tree_.KeepStaged(staged_));
      }
      for (size_t i = 0; i < items.size(); ++i) {
        if (!items[i].node.is_folder()) continue;
        STOA_RETURN_IF_ERROR(Fill(items[i], copies[i], paths[i]));
      }
      if (!children.next) return absl::OkStatus();
      page.from = *children.next;
    }
  }

  absl::StatusOr<Node> CopyInto(Node folder, const Node& original) {
    // Many large files at once would take memory, and gain nothing.
    constexpr int64_t kLargeBytes = 1 << 20;
    std::unique_lock turn(large_file_, std::defer_lock);
    ContentWriter writer(tree_);
    std::optional<Content> content;
    if (original.content) {
      if (original.content->size > kLargeBytes) turn.lock();
      STOA_ASSIGN_OR_RETURN(content,
                            writer.CopyFrom(original, view_.actor().name));
    }
    return internal::Retry([&]() -> absl::StatusOr<Node> {
      absl::StatusOr<Node> copy = tree_.Create(
          folder, original.place.name, Like(original, content), writer.bytes());
      if (copy.ok()) writer.Published();
      if (!internal::IsConflict(copy)) return copy;
      STOA_ASSIGN_OR_RETURN(std::optional<Node> now, tree_.Load(folder.id));
      if (!now || now->pending) return internal::GivenUp();
      folder = *std::move(now);
      return copy;
    });
  }

  const Files::View& view_;
  const Tree& tree_;
  const Path& from_;
  const Path& to_;
  const CopyOptions& options_;
  Reached source_;
  Reached destination_;
  Node staged_;
  bool made_way_ = false;
  std::mutex large_file_;
};

}  // namespace

absl::StatusOr<Written> Files::Move(const Path& from, const Path& to,
                                    const MoveOptions& options) const {
  const Tree& tree = view_->tree();
  bool made_way = false;
  return internal::Retry([&]() -> absl::StatusOr<Written> {
    STOA_ASSIGN_OR_RETURN(const Reached source,
                          view_->Reach(from, &Allowed::remove));
    STOA_RETURN_IF_ERROR(RequireEtag(source, options.if_etag, from));
    STOA_ASSIGN_OR_RETURN(const Target target, view_->Aim(to));
    const Node& node = source.node;
    // So that there was one moment at which both paths led where they did.
    STOA_ASSIGN_OR_RETURN(const Reached again, view_->Reach(from));
    if (again.node.id != node.id) return Conflict();
    if (target.existing && target.existing->node.id == node.id) {
      return Respell(*view_, source, to);
    }
    STOA_RETURN_IF_ERROR(CheckTarget(source, target, to, options.overwrite));
    STOA_RETURN_IF_ERROR(CheckLeavingHome(*view_, source, target, from));
    absl::StatusOr<Node> moved;
    if (!target.existing) {
      moved = MoveToFreeName(*view_, source, target.folder.node, to.name());
    } else {
      const Reached& old = *target.existing;
      const Way way = ChooseWay(source, target);
      if (way == Way::kTrashTarget) {
        STOA_RETURN_IF_ERROR(Require(old, &Allowed::remove, to));
        STOA_RETURN_IF_ERROR(view_->MoveToTrash(old));
        made_way = true;
        return Conflict();
      }
      STOA_RETURN_IF_ERROR(Require(source, &Allowed::read, from));
      if (way == Way::kCopyAndTrash) {
        STOA_ASSIGN_OR_RETURN(
            Written copy,
            Copier(*view_, from, to, {.overwrite = true}).Run(source));
        STOA_RETURN_IF_ERROR(TrashIfUnchanged(*view_, source, from));
        return copy;
      }
      moved = way == Way::kReturn
                  ? tree.Merge(old.node, node, Tree::Ends::kAtSourceUnchanged)
                  : tree.Merge(node, old.node, Tree::Ends::kAtTarget);
    }
    STOA_RETURN_IF_ERROR(moved.status());
    Written written = view_->Wrote(target, *std::move(moved));
    written.replaced |= made_way;
    return written;
  });
}

absl::StatusOr<Written> Files::Copy(const Path& from, const Path& to,
                                    const CopyOptions& options) const {
  STOA_ASSIGN_OR_RETURN(Reached source, view_->Reach(from, &Allowed::read));
  return Copier(*view_, from, to, options).Run(std::move(source));
}

}  // namespace stoa::fsstore
