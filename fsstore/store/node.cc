#include "fsstore/store/node.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"

namespace stoa::fsstore::internal {

Token NewToken() {
  thread_local std::mt19937_64 random(
      LoadBigEndian<uint64_t>(Guid::Random().bytes().data() + 8));
  return std::max<Token>(random(), 1);
}

std::string ToHex(Token token) {
  return absl::StrCat(absl::Hex(token, absl::kZeroPad16));
}

Guid RootId() { return {}; }

Guid TrashId() {
  static const Guid id = *Guid::FromBytes(std::string(Guid::kBytes, '\xFF'));
  return id;
}

std::string Place::key() const { return NameKey(name).value_or(name); }

std::vector<Content> Node::Contents() const {
  std::vector<Content> all;
  if (content) all.push_back(*content);
  for (const EarlierContent& version : versions) all.push_back(version.content);
  return all;
}

bool Node::RefersTo(const Guid& blob) const {
  return std::ranges::any_of(Contents(), [&](const Content& held) {
    return held.blob && held.blob->id == blob;
  });
}

}  // namespace stoa::fsstore::internal
