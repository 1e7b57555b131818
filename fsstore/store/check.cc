// Checks the rules that the protocols keep. A rule spans rows that cannot be
// read at one moment, so a finding counts only if the rows that it rests on are
// unchanged when they are read again.

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "fsstore/store/content.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/view.h"

namespace stoa::fsstore {
namespace {

using internal::Content;
using internal::Entry;
using internal::Guid;
using internal::Node;
using internal::Tree;
using enum internal::Pending::Step;
namespace rows = internal::rows;

constexpr size_t kMaxProblems = 1000;

// Whether the node accounts for an entry under this name.
bool Explains(const Node& node, const Guid& folder, absl::string_view key,
              const Entry& entry) {
  const auto is_here = [&](const internal::Place& place) {
    return place.token == entry.token && place.folder == folder &&
           place.key() == key;
  };
  return is_here(node.place) ||
         (node.pending && node.pending->place && is_here(*node.pending->place));
}

class Checker {
 public:
  Checker(const Tree& tree, const CheckOptions& options)
      : tree_(tree), options_(options) {}

  absl::StatusOr<CheckReport> Run() {
    for (const Guid& top : {internal::RootId(), internal::TrashId()}) {
      rooted_.insert(top);
      const absl::StatusOr<std::optional<Node>> node = tree_.Load(top);
      if (node.ok() && !*node)
        Report("the row of the root or trash is missing");
    }
    for (const absl::StatusOr<Row>& row :
         tree_.table().Scan({.columns = rows::NodeCells().columns})) {
      STOA_RETURN_IF_ERROR(row.status());
      const absl::StatusOr<std::optional<Node>> node = rows::DecodeNode(*row);
      STOA_RETURN_IF_ERROR(
          NoteDamage(node.ok() ? CheckNode(**node) : node.status()));
    }
    STOA_RETURN_IF_ERROR(NoteDamage(
        tree_.blobs().ForEach([this](const Guid& blob, absl::string_view by) {
          return NoteDamage(CountIfLoose(blob, by));
        })));
    if (unlisted_ > 0) {
      report_.problems.push_back(absl::StrCat("and ", unlisted_, " more"));
    }
    return std::move(report_);
  }

 private:
  absl::Status CheckNode(const Node& node) {
    if (node.Is(kPurging)) {
      ++report_.unfinished;
      return absl::OkStatus();
    }
    STOA_ASSIGN_OR_RETURN(const bool linked, IsLinked(node));
    if (node.pending || (node.unlinked && !linked)) ++report_.unfinished;
    if (node.unlinked && !linked) return absl::OkStatus();
    if (!node.is_top()) ++(node.is_folder() ? report_.folders : report_.files);
    // Between a merge's commit and its end, either node may lack its entry.
    if (!linked && !node.Is(kMerging) && !node.Is(kMerged)) {
      STOA_RETURN_IF_ERROR(ReportIfUnchanged(
          {node}, "its folder has no entry for it, so no path leads there"));
    }
    if (node.is_folder()) {
      STOA_RETURN_IF_ERROR(CheckNoLoop(node));
      return tree_.ForEachEntryPage(node.id, [&](const auto& entries) {
        return CheckEntries(node, entries);
      });
    }
    report_.bytes += node.content->size;
    for (const Content& content : node.Contents()) {
      const absl::Status read = CheckContent(node, content);
      if (!absl::IsNotFound(read) && !absl::IsDataLoss(read)) {
        STOA_RETURN_IF_ERROR(read);
        continue;
      }
      STOA_RETURN_IF_ERROR(ReportIfUnchanged(
          {node}, absl::StrCat("version ", internal::ToHex(content.etag), ": ",
                               read.message())));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> IsLinked(const Node& node) const {
    if (node.is_top()) return true;
    STOA_ASSIGN_OR_RETURN(const std::optional<Entry> entry,
                          tree_.LoadEntry(node.place.folder, node.place.key()));
    return entry && entry->id == node.id && entry->token == node.place.token;
  }

  absl::Status CheckEntries(const Node& folder,
                            const std::vector<internal::KeyedEntry>& entries) {
    const auto nodes = tree_.LoadAll(entries);
    for (size_t i = 0; i < entries.size(); ++i) {
      const auto& [key, entry] = entries[i];
      // The scan reports a damaged row.
      if (absl::IsDataLoss(nodes[i].status())) continue;
      STOA_RETURN_IF_ERROR(nodes[i].status());
      const std::optional<Node>& node = *nodes[i];
      if (node && Explains(*node, folder.id, key, entry)) continue;
      if (entry.tentative) {
        ++report_.unfinished;
        continue;
      }
      STOA_ASSIGN_OR_RETURN(const std::optional<Entry> again,
                            tree_.LoadEntry(folder.id, key));
      if (again != entry) continue;
      STOA_RETURN_IF_ERROR(ReportIfUnchanged(
          {folder}, absl::StrFormat("its entry '%s' leads to %s, which %s",
                                    Shown(key), entry.id.ToString(),
                                    node ? "lies elsewhere" : "has no row")));
    }
    return absl::OkStatus();
  }

  absl::Status CheckNoLoop(const Node& folder) {
    std::vector<Node> way = {folder};
    absl::flat_hash_set<Guid> seen = {folder.id};
    while (!rooted_.contains(way.back().place.folder)) {
      const Guid above = way.back().place.folder;
      if (!seen.insert(above).second) {
        return ReportIfUnchanged(way, "the folders above it form a loop");
      }
      STOA_ASSIGN_OR_RETURN(std::optional<Node> node, tree_.Load(above));
      if (!node) return absl::OkStatus();  // Then an entry is missing.
      way.push_back(*std::move(node));
    }
    rooted_.insert(seen.begin(), seen.end());
    return absl::OkStatus();
  }

  absl::Status CheckContent(const Node& node, const Content& content) const {
    if (content.blob) {
      STOA_ASSIGN_OR_RETURN(const std::optional<std::string> holder,
                            tree_.blobs().Holder(content.blob->id));
      if (!holder) return absl::NotFoundError("its chunks are missing");
      const std::optional<Guid> id = Tree::HolderId(*holder);
      if (id != node.id && !(node.pending && id == node.pending->other)) {
        return absl::DataLossError("its chunks are recorded as another's");
      }
    }
    if (!options_.content) return absl::OkStatus();
    internal::ContentReader reader(tree_, node.id, content);
    while (true) {
      STOA_ASSIGN_OR_RETURN(const absl::string_view piece, reader.Next());
      if (piece.empty()) return absl::OkStatus();
    }
  }

  absl::Status CountIfLoose(const Guid& blob, absl::string_view holder) {
    std::optional<Node> node;
    if (const std::optional<Guid> id = Tree::HolderId(holder)) {
      STOA_ASSIGN_OR_RETURN(node, tree_.Load(*id));
    }
    if (!node || !node->RefersTo(blob)) ++report_.unfinished;
    return absl::OkStatus();
  }

  // The problem is with the first of `nodes`.
  absl::Status ReportIfUnchanged(const std::vector<Node>& nodes,
                                 absl::string_view problem) {
    for (const Node& node : nodes) {
      STOA_ASSIGN_OR_RETURN(const std::optional<Node> now, tree_.Load(node.id));
      if (!now || now->revision != node.revision) return absl::OkStatus();
    }
    Report(absl::StrFormat("%s (%s): %s", PathOf(nodes.front()),
                           nodes.front().id.ToString(), problem));
    return absl::OkStatus();
  }

  // As much of the end of its path as can be found.
  std::string PathOf(Node node) const {
    constexpr int kMostNames = 32;
    std::string path;
    for (int i = 0; i < kMostNames && !node.is_top(); ++i) {
      path.insert(0, "/" + Shown(node.place.name));
      absl::StatusOr<std::optional<Node>> above = tree_.Load(node.place.folder);
      if (!above.ok() || !*above) break;
      node = **std::move(above);
    }
    if (node.id == internal::RootId()) return path.empty() ? "/" : path;
    return (node.is_top() ? "trash" : "...") + path;
  }

  absl::Status NoteDamage(const absl::Status& status) {
    if (!absl::IsDataLoss(status)) return status;
    Report(std::string(status.message()));
    return absl::OkStatus();
  }

  void Report(std::string problem) {
    std::vector<std::string>& problems = report_.problems;
    if (problems.size() == kMaxProblems) {
      ++unlisted_;
    } else if (std::ranges::find(problems, problem) == problems.end()) {
      problems.push_back(std::move(problem));
    }
  }

  const Tree& tree_;
  const CheckOptions& options_;
  CheckReport report_;
  int64_t unlisted_ = 0;
  absl::flat_hash_set<Guid> rooted_;  // Folders from which a top was reached.
};

}  // namespace

absl::StatusOr<CheckReport> FileStore::Check(
    const CheckOptions& options) const {
  return Checker(impl_->tree, options).Run();
}

}  // namespace stoa::fsstore
