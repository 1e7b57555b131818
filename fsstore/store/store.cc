#include "fsstore/store/store.h"

#include "absl/time/clock.h"
#include "apps/database.h"
#include "fsstore/store/rows.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

constexpr int kPageEntries = 1000;

using ReadResult = absl::StatusOr<std::optional<Row>>;

absl::StatusOr<Node> ToNode(const ReadResult& row) {
  return row.ok() ? rows::DecodeNode(*row) : row.status();
}

}  // namespace

absl::StatusOr<Store> Store::Open(const Database& database) {
  absl::StatusOr<Table> table = database.OpenTable(rows::Schema().name);
  absl::Status status = table.status();
  if (status.ok()) {
    Store store(*std::move(table));
    status = WithContext(store.Stat(NodeId::Root()).status(), "/");
    if (status.ok()) return store;
  }
  if (!absl::IsNotFound(status)) return status;
  return absl::NotFoundError(
      "the database holds no file store; 'fsstore put' or 'fsstore mkdir' "
      "starts one");
}

absl::StatusOr<Store> Store::OpenOrCreate(const Database& database,
                                          std::string owner) {
  absl::StatusOr<Store> existing = Open(database);
  if (!absl::IsNotFound(existing.status())) return existing;
  STOA_ASSIGN_OR_RETURN(
      const Table table,
      apps::EnsureTable(database, rows::Schema(), rows::SplitKeys()));
  STOA_RETURN_IF_ERROR(
      table.Mutate(rows::CreateRoot(std::move(owner), absl::Now())).status());
  return Open(database);
}

absl::StatusOr<Entry> Store::Find(const Path& path) const {
  Entry entry{.id = NodeId::Root()};
  for (size_t depth = 0; depth < path.names().size(); ++depth) {
    STOA_ASSIGN_OR_RETURN(const std::string key, NameKey(path.names()[depth]));
    const ReadResult row = table_.Get(entry.id.bytes(), rows::LookupCells(key));
    absl::StatusOr<std::optional<Entry>> child =
        row.ok() ? rows::DecodeLookup(*row, key) : row.status();
    if (!child.ok()) {
      return WithContext(child.status(), path.Prefix(depth).ToString());
    }
    if (!child->has_value()) {
      return absl::NotFoundError(path.Prefix(depth + 1).ToString() +
                                 ": no such file or folder");
    }
    entry = **std::move(child);
  }
  return entry;
}

absl::StatusOr<Entry> Store::FindFolder(const Path& path) const {
  STOA_ASSIGN_OR_RETURN(Entry entry, Find(path));
  if (entry.type == NodeType::kFolder) return entry;
  return absl::FailedPreconditionError(path.ToString() +
                                       ": it is a file, not a folder");
}

absl::StatusOr<Node> Store::Stat(NodeId id) const {
  return ToNode(table_.Get(id.bytes(), rows::NodeCells()));
}

std::vector<absl::StatusOr<Node>> Store::Stat(
    absl::Span<const Entry> entries) const {
  std::vector<std::string> keys;
  keys.reserve(entries.size());
  for (const Entry& entry : entries) keys.push_back(entry.id.bytes());
  std::vector<absl::StatusOr<Node>> nodes;
  nodes.reserve(entries.size());
  for (const ReadResult& row :
       table_.GetBatch(std::move(keys), rows::NodeCells())) {
    nodes.push_back(ToNode(row));
  }
  return nodes;
}

absl::StatusOr<Page> Store::List(NodeId folder, absl::string_view from,
                                 int limit) const {
  // One child more than the page holds tells where the next one starts.
  STOA_ASSIGN_OR_RETURN(
      const std::optional<Row> row,
      table_.Get(folder.bytes(), rows::ChildCells(from, limit + 1)));
  Page page;
  for (const Cell child : row.value_or(Row())) {
    if (std::ssize(page.entries) == limit) {
      page.next.emplace(rows::ChildKey(child));
      break;
    }
    STOA_ASSIGN_OR_RETURN(page.entries.emplace_back(),
                          rows::DecodeChild(child));
  }
  return page;
}

absl::Status Store::ForEachPage(
    NodeId folder,
    absl::FunctionRef<absl::Status(absl::Span<const Entry>)> visit) const {
  Page page{.next = ""};
  while (page.next) {
    STOA_ASSIGN_OR_RETURN(page, List(folder, *page.next, kPageEntries));
    STOA_RETURN_IF_ERROR(visit(page.entries));
  }
  return absl::OkStatus();
}

std::future<absl::StatusOr<File>> Store::Read(NodeId file) const {
  std::promise<absl::StatusOr<File>> result;
  std::future<absl::StatusOr<File>> future = result.get_future();
  table_.GetAsync(
      file.bytes(), rows::FileCells(),
      [result = std::move(result)](const ReadResult& row) mutable {
        result.set_value(row.ok() ? rows::DecodeFile(*row) : row.status());
      });
  return future;
}

std::future<absl::StatusOr<Written>> Store::Write(WriteRequest request) const {
  return StartWrite(table_, std::move(request));
}

absl::Status Store::MakeFolder(const Path& path,
                               const std::string& owner) const {
  if (path.is_root()) return absl::AlreadyExistsError("/: the root exists");
  STOA_ASSIGN_OR_RETURN(const Entry parent, FindFolder(path.parent()));
  return MakeFolderIn(parent.id, path, owner, IfExists::kRefuse).status();
}

absl::Status Store::MakeFolders(const Path& path,
                                const std::string& owner) const {
  Entry folder{.id = NodeId::Root()};
  for (size_t depth = 1; depth <= path.names().size(); ++depth) {
    STOA_ASSIGN_OR_RETURN(folder, MakeFolderIn(folder.id, path.Prefix(depth),
                                               owner, IfExists::kKeep));
  }
  return absl::OkStatus();
}

absl::StatusOr<Written> Store::MakeFolderIn(NodeId parent, const Path& path,
                                            const std::string& owner,
                                            IfExists if_exists) const {
  absl::StatusOr<Written> made =
      Write({.folder = parent,
             .name = path.names().back(),
             .type = NodeType::kFolder,
             .attributes = {.mode = 0755, .modified = absl::Now()},
             .owner = owner,
             .if_exists = if_exists})
          .get();
  return made.ok() ? made : WithContext(made.status(), path.ToString());
}

}  // namespace stoa::fsstore
