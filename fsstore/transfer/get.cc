#include "fsstore/transfer/get.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "fsstore/transfer/local_folder.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

// Where a copy goes. The steps that write into a folder keep it open.
struct Place {
  std::shared_ptr<const LocalFolder> folder;
  std::string name;  // Empty: what the source holds goes into `folder` itself.

  std::string path() const { return folder->PathOf(name); }
};

absl::StatusOr<Place> OpenPlace(const std::string& folder,
                                absl::string_view name) {
  absl::StatusOr<LocalFolder> opened = LocalFolder::Open(folder);
  if (!opened.ok()) return WithContext(opened.status(), Shown(folder));
  return Place{std::make_shared<LocalFolder>(*std::move(opened)),
               std::string(name)};
}

absl::StatusOr<Place> ChoosePlace(const Entry& source,
                                  absl::string_view copy_name,
                                  const std::string& target) {
  if (target.empty())
    return absl::InvalidArgumentError("the local path is empty");
  const absl::string_view name = LastName(target);
  std::error_code not_a_folder;
  if (std::filesystem::is_directory(target, not_a_folder) ||
      MustBeFolder(target, source.type)) {
    return OpenPlace(target, copy_name);
  }
  const std::string parent(target.data(), name.data());
  return OpenPlace(parent.empty() ? "." : parent, name);
}

class Download {
 public:
  Download(const Store& store, Transfer transfer)
      : store_(store), transfer_(std::move(transfer)) {}

  absl::StatusOr<TransferSummary> Run(const Node& source, const Place& place) {
    if (place.name.empty()) {
      GetChildren(source.id, place.folder, 0);
    } else {
      GetNode(source, place, 0);
    }
    return transfer_.Finish();
  }

 private:
  void GetNode(const Node& node, const Place& place, int depth) {
    if (node.type == NodeType::kFile) {
      GetFile(node, place);
    } else if (transfer_.CheckDepth(depth, place.path())) {
      GetFolder(node, place, depth);
    }
  }

  void GetFile(const Node& node, const Place& place) {
    const int64_t size = std::clamp<int64_t>(node.size, 0, kMaxFileBytes);
    transfer_.MakeRoom(size);
    transfer_.AddStep(
        size, [this, place, read = store_.Read(node.id)]() mutable {
          const absl::StatusOr<File> file = read.get();
          const absl::StatusOr<Effect> written =
              file.ok() ? place.folder->WriteFile(place.name, file->content,
                                                  file->node.attributes,
                                                  transfer_.replaces())
                        : WithContext(file.status(), "in the store");
          if (transfer_.Check(written.status(), place.path())) {
            transfer_.CountFile(*written, file->node.size);
          }
        });
  }

  void GetFolder(const Node& node, const Place& place, int depth) {
    const absl::StatusOr<Effect> made =
        place.folder->MakeFolder(place.name, transfer_.replaces());
    absl::StatusOr<LocalFolder> opened =
        made.ok() ? place.folder->OpenFolder(place.name) : made.status();
    if (!transfer_.Check(opened.status(), place.path())) return;
    transfer_.CountFolder(*made);
    const auto folder = std::make_shared<const LocalFolder>(*std::move(opened));
    GetChildren(node.id, folder, depth);
    if (*made == Effect::kKept) return;
    // After its files, which change its time and may need a laxer mode.
    transfer_.AddStep(0, [this, folder, attributes = node.attributes] {
      transfer_.Check(folder->SetAttributes(attributes), folder->path());
    });
  }

  void GetChildren(NodeId id, const std::shared_ptr<const LocalFolder>& copy,
                   int depth) {
    const auto get_page = [&](absl::Span<const Entry> entries) {
      const std::vector<absl::StatusOr<Node>> nodes = store_.Stat(entries);
      for (size_t i = 0; i < entries.size(); ++i) {
        if (transfer_.Stopped()) return absl::CancelledError();
        const Place place{copy, entries[i].name};
        // Whoever can write to the table can store any name, such as "../x".
        absl::Status usable = NameKey(place.name).status();
        usable.Update(nodes[i].status());
        if (transfer_.Check(WithContext(usable, "in the store"),
                            place.path())) {
          GetNode(*nodes[i], place, depth + 1);
        }
      }
      return absl::OkStatus();
    };
    transfer_.Check(store_.ForEachPage(id, get_page), copy->path());
  }

  const Store& store_;
  Transfer transfer_;
};

}  // namespace

absl::StatusOr<TransferSummary> Get(const Store& store,
                                    absl::string_view source,
                                    const std::string& target,
                                    const TransferOptions& options) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(source));
  const absl::string_view name = LastName(source);
  STOA_ASSIGN_OR_RETURN(const Entry entry, name.empty() ? store.FindFolder(path)
                                                        : store.Find(path));
  const absl::StatusOr<Node> node = store.Stat(entry.id);
  STOA_RETURN_IF_ERROR(WithContext(node.status(), path.ToString()));
  STOA_ASSIGN_OR_RETURN(const Place place, ChoosePlace(entry, name, target));
  return Download(store, Transfer(options, Shown(place.path())))
      .Run(*node, place);
}

}  // namespace stoa::fsstore
