#include "fsstore/transfer/get.h"

#include <filesystem>
#include <memory>
#include <utility>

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

absl::StatusOr<Place> ChoosePlace(const Info& source,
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

class Getter {
 public:
  Getter(const Files& files, const TransferOptions& options, const Place& top)
      : files_(files), transfer_(options, Shown(top.path())) {}

  absl::StatusOr<TransferSummary> Run(const Path& path, const Info& info,
                                      const Place& place) {
    if (place.name.empty()) {
      GetChildren(path, place.folder);
    } else {
      GetNode(path, info, place);
    }
    return transfer_.Finish();
  }

 private:
  bool replaces() const { return transfer_.if_exists() == IfExists::kReplace; }

  void GetNode(const Path& path, const Info& info, const Place& place) {
    if (info.is_folder()) {
      GetFolder(path, {info.mode, info.modified}, place);
    } else {
      transfer_.CopyFile(place.path(), info.size,
                         [=, this] { return GetFile(path, place); });
    }
  }

  absl::StatusOr<Effect> GetFile(const Path& path, const Place& place) const {
    STOA_ASSIGN_OR_RETURN(const std::unique_ptr<Download> download,
                          files_.StartDownload(path));
    const Info& info = download->info();
    return place.folder->WriteFile(
        place.name, [&] { return transfer_.Next(*download); },
        {info.mode, info.modified}, replaces());
  }

  void GetFolder(const Path& path, const Attributes& attributes,
                 const Place& place) {
    const absl::StatusOr<Effect> made =
        place.folder->MakeFolder(place.name, replaces());
    absl::StatusOr<LocalFolder> opened =
        made.ok() ? place.folder->OpenFolder(place.name) : made.status();
    if (!transfer_.Check(opened.status(), place.path())) return;
    transfer_.CountFolder(*made);
    const auto folder = std::make_shared<const LocalFolder>(*std::move(opened));
    GetChildren(path, folder);
    if (*made == Effect::kKept) return;
    // After its files, which change its time and may need a laxer mode.
    transfer_.Then([this, folder, attributes] {
      transfer_.Check(folder->SetAttributes(attributes), folder->path());
    });
  }

  void GetChildren(const Path& folder,
                   const std::shared_ptr<const LocalFolder>& copy) {
    for (std::optional<std::string> from = ""; from;) {
      const absl::StatusOr<PageOf<Info>> page = files_.List(folder, {*from});
      if (!transfer_.Check(page.status(), copy->path())) return;
      for (const Info& info : page->items) {
        if (transfer_.Stopped()) return;
        const Place place{copy, info.name};
        // Whoever can write to the table can store any name, such as "../x".
        const absl::StatusOr<Path> path = folder.Child(info.name);
        if (transfer_.Check(path.status(), place.path())) {
          GetNode(*path, info, place);
        }
      }
      from = page->next;
    }
  }

  const Files& files_;
  Transfer transfer_;
};

}  // namespace

absl::StatusOr<TransferSummary> Get(const Files& files,
                                    absl::string_view source,
                                    const std::string& target,
                                    const TransferOptions& options) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(source));
  const absl::string_view name = LastName(source);
  if (name.empty()) {
    STOA_RETURN_IF_ERROR(files.List(path, {.limit = 1}).status());
  }
  STOA_ASSIGN_OR_RETURN(const Info info, files.Stat(path));
  STOA_ASSIGN_OR_RETURN(const Place place, ChoosePlace(info, name, target));
  return Getter(files, options, place).Run(path, info, place);
}

}  // namespace stoa::fsstore
