#include "db/fs/simulated_tree.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/str_split.h"
#include "db/fs/path.h"

namespace stoa {
namespace {

using Node = SimulatedTree::Node;

// Pages reach the disk in any order, and the file's size on its own. Pages are
// as small as 8 bytes, so that the short writes of a test are torn too.
void Tear(Node& file, std::mt19937_64& random) {
  std::string& bytes = file.bytes;
  const size_t dirty = bytes.size() - file.synced_bytes;
  const size_t kept[] = {0, dirty, dirty, random() % (dirty + 1)};
  bytes.resize(file.synced_bytes + kept[random() % 4]);
  if (random() % 2 == 0) {
    const size_t page = size_t{8} << random() % 10;
    for (size_t at = file.synced_bytes; at < bytes.size();) {
      const size_t count = std::min(page - at % page, bytes.size() - at);
      if (random() % 3 == 0) bytes.replace(at, count, count, '\0');
      at += count;
    }
  }
  if (file.is_log && random() % 2 == 0) bytes.append(random() % 100, '\0');
  file.synced_bytes = bytes.size();
}

void Revert(Node& node, std::mt19937_64& random) {
  if (!node.is_folder) return Tear(node, random);
  node.entries = node.durable_entries;
  for (const auto& [name, entry] : node.entries) Revert(*entry, random);
}

int64_t BytesBelow(const Node& node) {
  int64_t bytes = std::ssize(node.bytes);
  for (const auto& [name, entry] : node.entries) bytes += BytesBelow(*entry);
  return bytes;
}

}  // namespace

SimulatedTree::NodePtr SimulatedTree::Find(absl::string_view path) const {
  NodePtr node = root_;
  for (const auto name : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    const auto entry = node->entries.find(std::string(name));
    if (entry == node->entries.end()) return nullptr;
    node = entry->second;
  }
  return node;
}

int SimulatedTree::Add(absl::string_view path, const NodePtr& node) {
  return Place(node, nullptr, path);
}

int SimulatedTree::Rename(absl::string_view from, absl::string_view to) {
  const NodePtr node = Find(from);
  if (node == nullptr) return ENOENT;
  const NodePtr folder = Find(FolderOf(from));
  const int error = Place(node, folder, to);
  if (error == 0) folder->entries.erase(std::string(NameOf(from)));
  return error;
}

int SimulatedTree::Place(const NodePtr& node, const NodePtr& from,
                         absl::string_view path) {
  const NodePtr folder = Find(FolderOf(path));
  if (folder == nullptr) return ENOENT;
  if (!folder->is_folder) return ENOTDIR;
  std::string name(NameOf(path));
  if (!folder->entries.emplace(name, node).second) return EEXIST;
  unsynced_.push_back({node, from, folder, std::move(name)});
  return 0;
}

void SimulatedTree::Remove(absl::string_view path) {
  const NodePtr node = Find(path);
  if (node == nullptr) return;
  // As on a real disk, a cut can find a folder partly emptied.
  while (!node->entries.empty()) {
    Remove(JoinPath(path, node->entries.begin()->first));
  }
  if (node == root_) return;
  const NodePtr folder = Find(FolderOf(path));
  folder->entries.erase(std::string(NameOf(path)));
  unsynced_.push_back({.node = node, .from = folder});
}

int SimulatedTree::SyncFolder(absl::string_view path) {
  const NodePtr folder = Find(path);
  if (folder == nullptr) return ENOENT;
  if (!folder->is_folder) return ENOTDIR;
  for (Move& move : std::exchange(unsynced_, {})) {
    if (move.from != folder && move.to != folder) {
      unsynced_.push_back(std::move(move));
      continue;
    }
    MakeDurable(move);
    std::erase_if(unsynced_, [&](const Move& earlier) {
      return earlier.node == move.node;
    });
  }
  return 0;
}

void SimulatedTree::MakeDurable(const Move& move) {
  Node& node = *move.node;
  if (const NodePtr folder = node.durable_folder.lock()) {
    folder->durable_entries.erase(node.durable_name);
  }
  node.durable_folder = move.to;
  node.durable_name = move.name;
  if (move.to == nullptr) return;
  NodePtr& entry = move.to->durable_entries[move.name];
  if (entry != nullptr) entry->durable_folder.reset();
  entry = move.node;
}

void SimulatedTree::CutPower(std::mt19937_64& random) {
  const uint64_t kept_in_four = random() % 5;
  for (const Move& move : std::exchange(unsynced_, {})) {
    // A name cannot be taken again if the move that freed it was undone.
    const bool possible =
        move.to == nullptr || !move.to->durable_entries.contains(move.name);
    if (possible && random() % 4 < kept_in_four) MakeDurable(move);
  }
  Revert(*root_, random);
}

int64_t SimulatedTree::used_bytes() const { return BytesBelow(*root_); }

}  // namespace stoa
