#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fsstore/store/names.h"

namespace stoa::fsstore {

struct Operation {
  enum class Kind {
    kCreate,
    kWrite,
    kMakeFolder,
    kMove,
    kMoveOver,
    kDelete,
    kRestore,
    kPurge
  };

  std::string ToString() const;

  Kind kind = Kind::kCreate;
  int serial = 0;  // The number of the node that it makes.
  Path path;
  Path to;
  std::string content;
  std::string trash_id;
};

// The store as a map, changed by one operation at a time.
struct Model {
  static constexpr int kRoot = 0;
  static constexpr int kTrash = -1;

  struct Node {
    auto operator<=>(const Node&) const = default;

    int parent = kRoot;
    std::string name;
    std::vector<std::string> contents;  // Newest first; none for a folder.
    // What the store calls it, once that has been seen.
    std::string guid;
    std::string trash_id;
    int deleted_from = kRoot;
  };

  // False if it is refused; then nothing has changed.
  bool Apply(const Operation& operation);
  // Nullopt if it lies in the trash or is gone.
  std::optional<std::string> PathOf(int node) const;
  auto operator<=>(const Model&) const = default;

  std::map<int, Node> nodes;

 private:
  std::optional<int> Child(int folder, const std::string& name) const;
  std::optional<int> Find(const Path& path) const;
  bool Put(const Operation& operation);
  bool Move(const Operation& operation);
  bool TakeFromTrash(const Operation& operation);
  void Erase(int node);
};

}  // namespace stoa::fsstore
