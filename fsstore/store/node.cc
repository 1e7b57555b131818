#include "fsstore/store/node.h"

#include <uuid/uuid.h>

#include <algorithm>

#include "absl/strings/str_format.h"

namespace stoa::fsstore {

absl::Status CheckFileSize(int64_t bytes) {
  if (bytes <= kMaxFileBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "the file has %d bytes, and the limit is %d MiB (%d bytes)", bytes,
      kMaxFileBytes >> 20, kMaxFileBytes));
}

NodeId NodeId::Random() {
  NodeId id;
  uuid_generate_random(id.bytes_.data());
  return id;
}

std::optional<NodeId> NodeId::FromBytes(absl::string_view bytes) {
  if (bytes.size() != kBytes) return std::nullopt;
  NodeId id;
  std::ranges::copy(bytes, id.bytes_.begin());
  return id;
}

std::string NodeId::ToString() const {
  std::array<char, UUID_STR_LEN> text;
  uuid_unparse_lower(bytes_.data(), text.data());
  return text.data();
}

absl::string_view TypeName(NodeType type) {
  return type == NodeType::kFile ? "file" : "folder";
}

absl::Status TakenByOtherType(NodeType existing) {
  return absl::FailedPreconditionError(
      absl::StrFormat("a %s with this name exists", TypeName(existing)));
}

absl::Status TakenByOtherContent() {
  return absl::AlreadyExistsError(
      "a file with this name and other content exists");
}

}  // namespace stoa::fsstore
