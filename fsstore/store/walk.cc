// Going through a subtree: walks, sizes and searches.

#include <algorithm>

#include "absl/strings/match.h"
#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Reached;

class TreeWalk final : public Walk {
 public:
  TreeWalk(std::shared_ptr<const Files::View> view, Path path, Reached top)
      : view_(std::move(view)), path_(std::move(path)) {
    levels_.push_back({std::move(top)});
  }

  absl::StatusOr<std::optional<Found>> Next() override {
    STOA_ASSIGN_OR_RETURN(const Reached* reached, Advance());
    if (reached == nullptr) return std::nullopt;
    return Describe();
  }

  // Null at the end. Valid until the next call.
  absl::StatusOr<const Reached*> Advance() {
    if (current_ && current_->node.is_folder() && current_->may.read) {
      levels_.push_back({*std::move(current_)});
    }
    current_.reset();
    while (!levels_.empty()) {
      Level& level = levels_.back();
      if (level.position < level.page.items.size()) {
        current_ = std::move(level.page.items[level.position++]);
        return &*current_;
      }
      if (level.page.next) {
        STOA_ASSIGN_OR_RETURN(
            level.page,
            view_->Children(level.folder, {*level.page.next, kPageItems}));
        level.position = 0;
      } else {
        levels_.pop_back();
      }
    }
    return nullptr;
  }

  // Of what Advance returned. INVALID_ARGUMENT if no Path leads there.
  absl::StatusOr<Found> Describe() const {
    Found found = {path_, current_->ToInfo()};
    for (size_t i = 1; i < levels_.size(); ++i) {
      STOA_ASSIGN_OR_RETURN(
          found.path, std::move(found.path).Child(levels_[i].folder.name()));
    }
    STOA_ASSIGN_OR_RETURN(found.path,
                          std::move(found.path).Child(current_->name()));
    return found;
  }

 private:
  static constexpr int kPageItems = 500;

  struct Level {
    Reached folder;
    PageOf<Reached> page = {.next = ""};
    size_t position = 0;
  };

  const std::shared_ptr<const Files::View> view_;
  const Path path_;
  std::vector<Level> levels_;
  std::optional<Reached> current_;
};

absl::StatusOr<std::unique_ptr<TreeWalk>> StartTreeWalk(
    const std::shared_ptr<const Files::View>& view, const Path& folder) {
  STOA_ASSIGN_OR_RETURN(Reached top, view->Reach(folder, &Allowed::read));
  STOA_RETURN_IF_ERROR(RequireType(top, NodeType::kFolder, folder));
  return std::make_unique<TreeWalk>(view, folder, std::move(top));
}

void Count(const internal::Node& node, Usage& usage) {
  ++(node.is_folder() ? usage.folders : usage.files);
  if (node.content) usage.bytes += node.content->size;
  for (const internal::EarlierContent& version : node.versions) {
    usage.version_bytes += version.content.size;
  }
}

void DropCharacter(absl::string_view& text) {
  do {
    text.remove_prefix(1);
  } while (!text.empty() && (text.front() & 0xC0) == 0x80);
}

// Only the last star ever needs to take more, so the time is at most quadratic.
bool MatchesWildcards(absl::string_view pattern, absl::string_view name) {
  std::optional<absl::string_view> after_star;
  absl::string_view left_by_star;
  while (!name.empty()) {
    if (absl::StartsWith(pattern, "*")) {
      pattern.remove_prefix(1);
      after_star = pattern;
      left_by_star = name;
    } else if (absl::StartsWith(pattern, "?")) {
      pattern.remove_prefix(1);
      DropCharacter(name);
    } else if (absl::StartsWith(pattern, name.substr(0, 1))) {
      pattern.remove_prefix(1);
      name.remove_prefix(1);
    } else if (after_star) {
      DropCharacter(left_by_star);
      pattern = *after_star;
      name = left_by_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == absl::string_view::npos;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Walk>> Files::StartWalk(
    const Path& folder) const {
  return StartTreeWalk(view_, folder);
}

absl::StatusOr<Usage> Files::Measure(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(Reached top, view_->Reach(path, &Allowed::read));
  Usage usage;
  Count(top.node, usage);
  if (!top.node.is_folder()) return usage;
  TreeWalk walk(view_, path, std::move(top));
  while (true) {
    STOA_ASSIGN_OR_RETURN(const Reached* reached, walk.Advance());
    if (reached == nullptr) return usage;
    Count(reached->node, usage);
  }
}

absl::StatusOr<Matches> Files::Find(const Path& folder,
                                    absl::string_view pattern,
                                    const FindOptions& options) const {
  if (pattern.size() > kMaxNameBytes) {
    return absl::InvalidArgumentError("the pattern is longer than any name");
  }
  std::string wanted = Folded(pattern);
  if (wanted.find_first_of("*?") == std::string::npos) {
    wanted = "*" + wanted + "*";
  }
  STOA_ASSIGN_OR_RETURN(const std::unique_ptr<TreeWalk> walk,
                        StartTreeWalk(view_, folder));
  Matches matches;
  for (int64_t visited = 0;; ++visited) {
    STOA_ASSIGN_OR_RETURN(const Reached* reached, walk->Advance());
    if (reached == nullptr) return matches;
    if (visited >= options.max_visited) break;
    if (!MatchesWildcards(wanted, Folded(reached->name()))) continue;
    if (std::ssize(matches.items) >= options.max_matches) break;
    absl::StatusOr<Found> found = walk->Describe();
    matches.complete &= found.ok();
    if (found.ok()) matches.items.push_back(*std::move(found));
  }
  matches.complete = false;
  return matches;
}

}  // namespace stoa::fsstore
