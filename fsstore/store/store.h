#pragma once

#include <future>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "fsstore/store/names.h"
#include "fsstore/store/node.h"
#include "fsstore/store/write.h"
#include "stoa/database.h"

namespace stoa::fsstore {

// Part of a folder's children, ordered by the bytes of their NameKeys.
struct Page {
  std::vector<Entry> entries;
  std::optional<std::string> next;  // Where the next page starts, if any.
};

// A tree of files and folders in a database. Safe to call from many threads,
// and any number of programs may share one tree. Errors name the path if the
// call was given one.
//
// Calls that return a future do not wait, so that a caller can keep many in
// flight. The Store must stay where it is until their futures are ready.
class Store {
 public:
  // NOT_FOUND if the database has no file store.
  static absl::StatusOr<Store> Open(const Database& database);
  // A new store's root belongs to `owner`.
  static absl::StatusOr<Store> OpenOrCreate(const Database& database,
                                            std::string owner);

  // NOT_FOUND names the first part of the path that is missing.
  absl::StatusOr<Entry> Find(const Path& path) const;
  // The same, and FAILED_PRECONDITION for a file.
  absl::StatusOr<Entry> FindFolder(const Path& path) const;

  absl::StatusOr<Node> Stat(NodeId id) const;
  // One result for each entry, in one round trip.
  std::vector<absl::StatusOr<Node>> Stat(absl::Span<const Entry> entries) const;

  // Reads only the folder's own row, and of that only the page. `from` is empty
  // or a Page::next. `limit` is at least 1.
  absl::StatusOr<Page> List(NodeId folder, absl::string_view from,
                            int limit) const;
  // Visits all of a folder, until `visit` fails. Not a snapshot.
  absl::Status ForEachPage(
      NodeId folder,
      absl::FunctionRef<absl::Status(absl::Span<const Entry>)> visit) const;

  std::future<absl::StatusOr<File>> Read(NodeId file) const;

  // The node becomes visible whole or not at all, also across a crash. Of
  // several writes of one new name, one creates it and the others find it
  // there. After DEADLINE_EXCEEDED the outcome is unknown.
  std::future<absl::StatusOr<Written>> Write(WriteRequest request) const;

  // The parent must exist and the name must be free.
  absl::Status MakeFolder(const Path& path, const std::string& owner) const;
  // Makes the folders along the path that are missing.
  absl::Status MakeFolders(const Path& path, const std::string& owner) const;

 private:
  explicit Store(Table table) : table_(std::move(table)) {}

  absl::StatusOr<Written> MakeFolderIn(NodeId parent, const Path& path,
                                       const std::string& owner,
                                       IfExists if_exists) const;

  Table table_;
};

}  // namespace stoa::fsstore
