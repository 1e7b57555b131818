#include "tests/fsstore/model.h"

#include <array>

#include "absl/strings/str_cat.h"

namespace stoa::fsstore {

using enum Operation::Kind;

std::string Operation::ToString() const {
  constexpr std::array kNames = {"create",    "write",  "mkdir",   "move",
                                 "move over", "delete", "restore", "purge"};
  return absl::StrCat(kNames[static_cast<int>(kind)], " ", path.text(), " ",
                      to.is_root() ? "" : to.text(), trash_id);
}

bool Model::Apply(const Operation& operation) {
  if (operation.kind <= kMakeFolder) return Put(operation);
  if (operation.kind <= kMoveOver) return Move(operation);
  if (operation.kind != kDelete) return TakeFromTrash(operation);
  const std::optional<int> found = Find(operation.path);
  if (!found) return false;
  Node& node = nodes.at(*found);
  node.deleted_from = std::exchange(node.parent, kTrash);
  return true;
}

std::optional<std::string> Model::PathOf(int node) const {
  if (node == kRoot) return "";
  if (!nodes.contains(node)) return std::nullopt;
  const std::optional<std::string> above = PathOf(nodes.at(node).parent);
  if (!above) return std::nullopt;
  return *above + "/" + nodes.at(node).name;
}

std::optional<int> Model::Child(int folder, const std::string& name) const {
  for (const auto& [number, node] : nodes) {
    if (node.parent == folder && node.name == name) return number;
  }
  return std::nullopt;
}

std::optional<int> Model::Find(const Path& path) const {
  std::optional<int> node = kRoot;
  for (const std::string& name : path.names()) {
    if (node) node = Child(*node, name);
  }
  return node;
}

bool Model::Put(const Operation& operation) {
  const std::optional<int> folder = Find(operation.path.parent());
  const std::optional<int> old = Find(operation.path);
  if (!folder || (old && operation.kind != kWrite)) return false;
  if (!old) nodes[operation.serial] = {*folder, operation.path.name()};
  if (operation.kind == kMakeFolder) return true;
  auto& contents = nodes.at(old.value_or(operation.serial)).contents;
  contents.insert(contents.begin(), operation.content);
  return true;
}

bool Model::Move(const Operation& operation) {
  const std::optional<int> source = Find(operation.path);
  const std::optional<int> folder = Find(operation.to.parent());
  const std::optional<int> old = Find(operation.to);
  if (!source || !folder) return false;
  if (old == source) return true;
  if (operation.to.text().starts_with(operation.path.text() + "/"))
    return false;
  Node& node = nodes.at(*source);
  if (!old) {
    node.parent = *folder;
    node.name = operation.to.name();
    return true;
  }
  if (operation.kind != kMoveOver) return false;
  auto& contents = nodes.at(*old).contents;
  contents.insert(contents.begin(), node.contents.begin(), node.contents.end());
  nodes.erase(*source);
  return true;
}

bool Model::TakeFromTrash(const Operation& operation) {
  for (auto& [number, node] : nodes) {
    if (node.trash_id != operation.trash_id) continue;
    if (operation.kind == kPurge) {
      Erase(number);
      return true;
    }
    const int folder = PathOf(node.deleted_from) ? node.deleted_from : kRoot;
    const std::string name = node.name;
    for (int n = 1; Child(folder, node.name); ++n) {
      node.name =
          Varied(name, n == 1 ? "restored" : absl::StrCat("restored ", n));
    }
    node.parent = folder;
    node.deleted_from = kRoot;
    node.trash_id.clear();
    return true;
  }
  return false;
}

void Model::Erase(int node) {
  std::vector<int> children;
  for (const auto& [number, child] : nodes) {
    if (child.parent == node) children.push_back(number);
  }
  for (const int child : children) Erase(child);
  nodes.erase(node);
}

}  // namespace stoa::fsstore
