#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "fsstore/store/info.h"
#include "fsstore/store/node.h"

// Who may do what. Rights follow from the way down to a node, so a move changes
// them for a whole subtree without touching it.
namespace stoa::fsstore::internal {

inline constexpr char kHomesFolder[] = "home";
inline constexpr uint32_t kModeBits = 0777;
inline constexpr uint32_t kDefaultFileMode = 0644;

struct Actor {
  std::string name;
  bool administrator = false;
};

// What somebody is to a node, before its mode is applied. Weakest first.
enum class Role : uint8_t { kNone, kReader, kWriter, kHomeOwner };

// A node, as an actor has come to it.
struct Reached {
  // The root.
  static Reached Root(const Actor& actor, Node root);
  // The actor's own home.
  static Reached Home(const Actor& actor, Node home);
  // kSharedFolder, or with an `owner` that user's folder in it.
  static Reached SharedFolder(const std::string& owner);
  // A child of this folder.
  Reached Down(const Actor& actor, Node child) const;

  const std::string& name() const {
    return alias.empty() ? node.place.name : alias;
  }
  bool is_home() const { return node.fixed && !location.home.empty(); }
  // Whether `other` is this, or lies below it.
  bool Holds(const Reached& other) const;
  std::string etag() const;
  Info ToInfo() const&;
  Info ToInfo() &&;

  Node node;
  Location location;
  Role role = Role::kNone;
  Allowed may;
  bool imaginary = false;  // A SharedFolder, which no row stands for.
  std::string alias;       // Its name for the actor, if that is another.
};

// "/home/ann".
std::string HomePath(absl::string_view user);

// The location of a name in a folder.
Location Below(const Location& folder, absl::string_view key);

// Whether the content of `file` is private, and would be less so in `other`.
bool WouldExpose(const Node& file, const Node& other);

// The one that counts for `user` in this home, or null.
const Grant* FindGrant(const Node& node, absl::string_view user,
                       absl::string_view home);

}  // namespace stoa::fsstore::internal
