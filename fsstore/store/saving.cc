// Editors that save by setting a file aside under a temporary name.

#include <algorithm>

#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Node;
using internal::Origin;

// How long an editor may take from setting a file aside to its last step.
constexpr absl::Duration kLongestSave = absl::Minutes(10);
constexpr size_t kMaxNotes = 1000;

bool SameName(absl::string_view one, absl::string_view other) {
  return NameKey(one) == NameKey(other);
}

}  // namespace

absl::StatusOr<Node> Files::View::NoteIfSetAside(const Node& folder,
                                                 const Node& node,
                                                 absl::string_view name) const {
  if (node.is_folder() || !node.is_private() ||
      node.place.folder != folder.id || !LooksTemporary(name) ||
      LooksTemporary(node.place.name)) {
    return folder;
  }
  Node noted = folder;
  std::vector<Origin>& notes = noted.set_aside;
  const Origin note = Departure(node);
  std::erase_if(notes, [&](const Origin& old) {
    return note.time - old.time > kLongestSave ||
           (old.name == note.name && old.user == note.user);
  });
  if (notes.size() >= kMaxNotes) notes.erase(notes.begin());
  notes.push_back(note);
  return tree().Change(folder, std::move(noted));
}

uint32_t Files::View::InheritPrivacy(const Node& folder, absl::string_view name,
                                     uint32_t mode) const {
  const bool noted =
      std::ranges::any_of(folder.set_aside, [&](const Origin& note) {
        return note.user == actor_.name && now() - note.time <= kLongestSave &&
               SameName(note.name, name);
      });
  return noted ? mode & 0700 : mode;
}

absl::StatusOr<std::optional<Node>> Files::View::FindSuccessor(
    const Reached& aside) const {
  const Node& node = aside.node;
  const std::optional<Origin>& origin = node.origin;
  if (node.is_folder() || !aside.may.write || !origin ||
      origin->folder != node.place.folder || origin->user != actor_.name ||
      now() - origin->time > kLongestSave || !LooksTemporary(node.place.name) ||
      LooksTemporary(origin->name)) {
    return std::nullopt;
  }
  STOA_ASSIGN_OR_RETURN(const std::string key, NameKey(origin->name));
  STOA_ASSIGN_OR_RETURN(std::optional<Node> successor,
                        tree().Child(origin->folder, key));
  if (!successor || successor->is_folder() ||
      successor->content->author != actor_.name ||
      successor->created < origin->time - kLongestSave ||
      !successor->grants.empty() || WouldExpose(*successor, node) ||
      !internal::Tree::FitToMerge(*successor)) {
    return std::nullopt;
  }
  const bool was_another_file =
      successor->origin && !LooksTemporary(successor->origin->name);
  if (was_another_file && !successor->versions.empty()) return std::nullopt;
  return successor;
}

}  // namespace stoa::fsstore
