#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace stoa {

// The files and folders of a SimulatedDisk, both as programs see them and as a
// power cut would find them. Not thread-safe.
class SimulatedTree {
 public:
  struct Node;
  using NodePtr = std::shared_ptr<Node>;

  struct Node {
    bool is_folder = false;
    bool is_log = false;
    std::string bytes;
    size_t synced_bytes = 0;
    std::map<std::string, NodePtr> entries;
    std::map<std::string, NodePtr> durable_entries;
    std::weak_ptr<Node> durable_folder;
    std::string durable_name;
  };

  // Null if there is none.
  NodePtr Find(absl::string_view path) const;

  // Each returns 0 or an errno value.
  int Add(absl::string_view path, const NodePtr& node);
  int Rename(absl::string_view from, absl::string_view to);
  int SyncFolder(absl::string_view path);

  void Remove(absl::string_view path);

  // Keeps a random choice of whatever was not synced.
  void CutPower(std::mt19937_64& random);

  int64_t used_bytes() const;

 private:
  // A change of place that is not durable yet. A new node has no `from`, and a
  // removed one no `to`.
  struct Move {
    NodePtr node;
    NodePtr from;
    NodePtr to;
    std::string name;
  };

  int Place(const NodePtr& node, const NodePtr& from, absl::string_view path);
  static void MakeDurable(const Move& move);

  const NodePtr root_ = std::make_shared<Node>(Node{.is_folder = true});
  std::vector<Move> unsynced_;  // Oldest first.
};

}  // namespace stoa
