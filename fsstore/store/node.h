#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "stoa/row.h"

namespace stoa::fsstore {

inline constexpr int64_t kMaxFileBytes = 10 << 20;

// INVALID_ARGUMENT, naming the limit, if a file of this size cannot be stored.
absl::Status CheckFileSize(int64_t bytes);

// The GUID of a file or folder, and the key of its row. The root's is all zero.
class NodeId {
 public:
  static constexpr size_t kBytes = 16;

  static NodeId Root() { return {}; }
  static NodeId Random();
  static std::optional<NodeId> FromBytes(absl::string_view bytes);

  std::string bytes() const { return {bytes_.begin(), bytes_.end()}; }
  // Such as "1b4e28ba-2fa1-41d2-883f-0016d3cca427".
  std::string ToString() const;
  bool operator==(const NodeId&) const = default;

 private:
  std::array<unsigned char, kBytes> bytes_{};
};

enum class NodeType : uint8_t { kFile, kFolder };

// "file" or "folder".
absl::string_view TypeName(NodeType type);

// What a write did, in the store or on the local disk.
enum class Effect : uint8_t { kCreated, kKept, kReplaced };

// Why a write was refused. Only ALREADY_EXISTS can be overcome by replacing.
absl::Status TakenByOtherType(NodeType existing);  // FAILED_PRECONDITION
absl::Status TakenByOtherContent();                // ALREADY_EXISTS

// What a copy takes from its original.
struct Attributes {
  static constexpr uint32_t kModeBits = 0777;

  uint32_t mode = 0;  // Only kModeBits are kept.
  absl::Time modified;

  bool operator==(const Attributes&) const = default;
};

// What a folder's own row says about one child.
struct Entry {
  std::string name;  // As first spelled; empty for the root.
  NodeType type = NodeType::kFolder;
  NodeId id;
};

// All that is known about a file or folder, short of what is in it.
struct Node : Entry {
  NodeId parent;  // The root is its own parent.
  std::string owner;
  Attributes attributes;
  absl::Time created;
  int64_t size = 0;    // Of a file's content.
  uint32_t crc32 = 0;  // Of a file's content, as gzip and zip compute it.
};

// A file as it was at one moment, checked against its checksum.
struct File {
  Node node;
  absl::string_view content;  // Points into `row`.
  Row row;
};

}  // namespace stoa::fsstore
