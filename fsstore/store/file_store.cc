#include "fsstore/store/file_store.h"

#include "apps/data/ensure_table.h"
#include "fsstore/store/concurrency.h"
#include "fsstore/store/rows.h"
#include "fsstore/store/view.h"
#include "stoa/accounts.h"

namespace stoa::fsstore {
namespace {

using internal::Conflict;
using internal::Guid;
using internal::Node;
namespace rows = internal::rows;

absl::Status CheckOptionsOf(const StoreOptions& options) {
  constexpr int kMostVersions = 1000;
  if (options.inline_bytes < 0 ||
      options.inline_bytes > rows::kMaxInlineBytes) {
    return absl::InvalidArgumentError("inline_bytes must be 0 to 10 MiB");
  }
  if (const int versions = options.max_versions.value_or(0);
      versions < 0 || versions > kMostVersions) {
    return absl::InvalidArgumentError("a file can keep 0 to 1000 versions");
  }
  if (std::min(options.keep_trash.value_or(absl::ZeroDuration()),
               options.keep_versions.value_or(absl::ZeroDuration())) <
      absl::ZeroDuration()) {
    return absl::InvalidArgumentError("a time to keep cannot be negative");
  }
  return absl::OkStatus();
}

}  // namespace

FileStore::FileStore(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

absl::StatusOr<FileStore> FileStore::Open(const Database& database,
                                          StoreOptions options) {
  STOA_RETURN_IF_ERROR(CheckOptionsOf(options));
  if (!options.create &&
      absl::IsNotFound(database.OpenTable(rows::kTable).status())) {
    return absl::NotFoundError(
        "the database holds no file store; `fsstore put`, `mkdir` or `user "
        "add` starts one");
  }
  STOA_ASSIGN_OR_RETURN(Table nodes, apps::EnsureTable(database, rows::Schema(),
                                                       rows::SplitKeys()));
  STOA_ASSIGN_OR_RETURN(
      Table locks, apps::EnsureTable(database, {.name = rows::kLockTable,
                                                .families = {{kLockFamily}}}));
  STOA_ASSIGN_OR_RETURN(
      apps::data::Blobs blobs,
      apps::data::Blobs::Open(database, rows::kBlobTable,
                              {.chunk_bytes = options.chunk_bytes,
                               .abandon_after = options.abandon_after,
                               .now = options.now}));
  auto impl =
      std::make_shared<Impl>(database, std::move(nodes), std::move(blobs),
                             std::move(locks), std::move(options));
  STOA_ASSIGN_OR_RETURN(const std::optional<Node> root,
                        impl->tree.Load(internal::RootId()));
  if (!root) STOA_RETURN_IF_ERROR(impl->tree.MakeTops());
  STOA_RETURN_IF_ERROR(impl->tree.StoreRetention());
  return FileStore(std::move(impl));
}

absl::StatusOr<Files> FileStore::As(absl::string_view user) const {
  STOA_ASSIGN_OR_RETURN(std::string name, Accounts::CanonicalName(user));
  STOA_ASSIGN_OR_RETURN(const Guid home, impl_->Home(name));
  return Files(std::make_shared<Files::View>(
      impl_, internal::Actor{std::move(name)}, home));
}

Files FileStore::AsAdministrator(std::string name) const {
  return Files(std::make_shared<Files::View>(
      impl_, internal::Actor{.name = std::move(name), .administrator = true},
      internal::RootId()));
}

absl::StatusOr<Retention> FileStore::LoadRetention() const {
  return impl_->tree.LoadRetention();
}

const Table& FileStore::locks() const { return impl_->locks; }

absl::StatusOr<Guid> FileStore::Impl::Home(const std::string& user) const {
  {
    const absl::ReaderMutexLock lock(&mu_);
    if (const auto known = homes_.find(user); known != homes_.end()) {
      return known->second;
    }
  }
  STOA_ASSIGN_OR_RETURN(const Node homes, internal::Retry([&] {
                          return FixFolder(internal::RootId(),
                                           internal::kHomesFolder, "root");
                        }));
  STOA_ASSIGN_OR_RETURN(const Node home, internal::Retry([&] {
                          return FixFolder(homes.id, user, user);
                        }));
  const absl::MutexLock lock(&mu_);
  return homes_[user] = home.id;
}

// Makes the folder, or takes over one that the administrator has made.
absl::StatusOr<Node> FileStore::Impl::FixFolder(
    const Guid& parent, const std::string& name,
    const std::string& owner) const {
  STOA_ASSIGN_OR_RETURN(const std::vector<Node> nodes,
                        tree.Follow(parent, {name, kSharedFolder}));
  if (nodes.empty()) return absl::DataLossError("a fixed folder has no row");
  if (nodes.size() == 1) {
    Node folder = tree.NewNode(NodeType::kFolder, owner, 0755);
    folder.fixed = true;
    return tree.Create(nodes[0], name, std::move(folder), {});
  }
  const Node& folder = nodes[1];
  if (folder.fixed) return folder;
  if (!folder.is_folder() || nodes.size() == 3) {
    // A file has its name, or something in it would be hidden.
    const Node& misfit = nodes.back();
    const Node& above = nodes[nodes.size() - 2];
    STOA_ASSIGN_OR_RETURN(const std::string free,
                          FreeName(tree, above, misfit.place.name, "renamed"));
    STOA_RETURN_IF_ERROR(tree.Move(misfit, above, free, {}).status());
    return Conflict();
  }
  Node fixed = folder;
  fixed.fixed = true;
  fixed.owner = owner;
  fixed.mode |= 0700;
  return tree.Change(folder, std::move(fixed));
}

}  // namespace stoa::fsstore
