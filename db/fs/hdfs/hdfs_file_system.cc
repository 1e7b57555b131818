#include "db/fs/hdfs/hdfs_file_system.h"

#include <algorithm>
#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "db/base/retries.h"
#include "db/fs/file_errors.h"
#include "db/fs/hdfs/cluster.h"
#include "db/fs/hdfs/file_reader.h"
#include "db/fs/hdfs/file_writer.h"
#include "db/fs/path.h"

namespace stoa::hdfs {
namespace {

constexpr absl::Duration kFencePoll = absl::Milliseconds(50);

class HdfsFileSystem final : public FileSystem {
 public:
  explicit HdfsFileSystem(std::shared_ptr<Cluster> cluster)
      : cluster_(std::move(cluster)), name_node_(cluster_->name_node) {}

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(
      absl::string_view path) override {
    auto file = OpenFile(cluster_, FullPath(path));
    STOA_RETURN_IF_ERROR(Explain(file.status(), "open", path));
    return file;
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(absl::string_view path,
                                                       FileUse use) override {
    auto file = CreateFile(cluster_, FullPath(path), use);
    STOA_RETURN_IF_ERROR(Explain(file.status(), "create", path));
    return file;
  }

  absl::Status CreateFolder(absl::string_view path) override {
    wire::CreateFolderRequest request;
    request.set_path(FullPath(path));
    request.mutable_mode()->set_bits(0700);
    request.set_with_parents(true);
    const absl::Status status = name_node_.Call("mkdirs", request).status();
    if (absl::IsAlreadyExists(status)) {
      return FileError(ENOTDIR, "create the folder", Url(path));
    }
    return Explain(status, "create the folder", path);
  }

  // The NameNode has made each change durable before it answers.
  absl::Status SyncFolder(absl::string_view path) override {
    const absl::StatusOr<bool> exists = Exists(path);
    STOA_RETURN_IF_ERROR(Explain(exists.status(), "sync", path));
    return *exists ? absl::OkStatus() : FileError(ENOENT, "sync", Url(path));
  }

  absl::StatusOr<std::vector<std::string>> List(
      absl::string_view folder) override {
    STOA_ASSIGN_OR_RETURN(const auto entries, Entries(folder));
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const wire::Entry& entry : entries) names.push_back(entry.name());
    // The NameNode compares signed bytes.
    std::sort(names.begin(), names.end());
    return names;
  }

  absl::Status Rename(absl::string_view from, absl::string_view to) override {
    wire::RenameRequest request;
    request.set_from(FullPath(from));
    request.set_to(FullPath(to));
    request.set_replace(false);
    absl::Status status = name_node_.Call("rename2", request).status();
    // What it says if one is a file and the other a folder.
    if (IsException(status, {"IOException"}) && Exists(to).value_or(false)) {
      status = absl::AlreadyExistsError("File exists");
    }
    return Explain(status, "rename", absl::StrCat(from, " to ", Url(to)));
  }

  absl::Status Fence(absl::string_view from, absl::string_view to) override {
    // From here on the writer can start no file, but it can fill those it has.
    STOA_RETURN_IF_ERROR(RenameDurablyIfThere(*this, from, to));
    std::vector<LeaseRecovery> open;
    STOA_RETURN_IF_ERROR(CollectFiles(to, open));
    Retries retries(cluster_->config.name_node_patience, kFencePoll);
    do {
      for (LeaseRecovery& file : std::exchange(open, {})) {
        const absl::StatusOr<bool> closed = file.Advance(name_node_);
        STOA_RETURN_IF_ERROR(
            cluster_->Explain(closed.status(), "fence", file.path()));
        if (!*closed) open.push_back(std::move(file));
      }
      if (open.empty()) return absl::OkStatus();
    } while (retries.Pause());
    return cluster_->Explain(
        absl::UnavailableError("its DataNodes have not recovered it yet"),
        "fence", open.front().path());
  }

  absl::Status Remove(absl::string_view path) override {
    wire::RemoveRequest request;
    request.set_path(FullPath(path));
    request.set_with_contents(true);
    return Explain(name_node_.Call("delete", request).status(), "remove", path);
  }

 private:
  std::string FullPath(absl::string_view path) const {
    const std::string& root = cluster_->config.root;
    return root.empty() ? absl::StrCat("/", path) : JoinPath(root, path);
  }

  std::string Url(absl::string_view path) const {
    return cluster_->Url(FullPath(path));
  }

  absl::Status Explain(const absl::Status& status, absl::string_view action,
                       absl::string_view path) const {
    return cluster_->Explain(status, action, FullPath(path));
  }

  absl::StatusOr<bool> Exists(absl::string_view path) {
    wire::PathRequest request;
    request.set_path(FullPath(path));
    STOA_ASSIGN_OR_RETURN(const auto reply, name_node_.Call<wire::EntryReply>(
                                                "getFileInfo", request));
    return reply.has_entry();
  }

  absl::StatusOr<std::vector<wire::Entry>> Entries(absl::string_view folder) {
    wire::ListRequest request;
    request.set_path(FullPath(folder));
    request.set_with_layouts(false);
    std::vector<wire::Entry> entries;
    for (;;) {
      request.set_after(entries.empty() ? "" : entries.back().name());
      auto reply = name_node_.Call<wire::ListReply>("getListing", request);
      STOA_RETURN_IF_ERROR(Explain(reply.status(), "list", folder));
      if (!reply->has_page()) return FileError(ENOENT, "list", Url(folder));
      wire::ListReply::Page& page = *reply->mutable_page();
      for (wire::Entry& entry : *page.mutable_entries()) {
        // A file lists itself, without a name.
        if (entry.name().empty())
          return FileError(ENOTDIR, "list", Url(folder));
        entries.push_back(std::move(entry));
      }
      if (page.entries_left() == 0 || page.entries().empty()) return entries;
    }
  }

  absl::Status CollectFiles(absl::string_view folder,
                            std::vector<LeaseRecovery>& files) {
    const auto entries = Entries(folder);
    if (absl::IsNotFound(entries.status())) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(entries.status());
    for (const wire::Entry& entry : *entries) {
      const std::string path = JoinPath(folder, entry.name());
      if (entry.kind() == wire::Entry::FOLDER) {
        STOA_RETURN_IF_ERROR(CollectFiles(path, files));
      } else {
        files.emplace_back(FullPath(path));
      }
    }
    return absl::OkStatus();
  }

  const std::shared_ptr<Cluster> cluster_;
  NameNode& name_node_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<FileSystem>> Connect(Config config) {
  auto cluster = std::make_shared<Cluster>(std::move(config));
  Config& settings = cluster->config;
  STOA_ASSIGN_OR_RETURN(
      const auto reply,
      cluster->name_node.Call<wire::DefaultsReply>(
          "getServerDefaults", wire::Nothing(), settings.connect_patience));
  const wire::DefaultsReply::Defaults& defaults = reply.defaults();
  if (defaults.encrypts_transfers()) {
    return UnsupportedError("dfs.encrypt.data.transfer");
  }
  if (!settings.replicas) settings.replicas = defaults.replicas();
  if (!settings.block_bytes) settings.block_bytes = defaults.block_bytes();
  if (*settings.block_bytes <= 0) return GarbledError();
  return std::make_shared<HdfsFileSystem>(std::move(cluster));
}

}  // namespace stoa::hdfs
