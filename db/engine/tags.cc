#include "db/engine/tags.h"

#include "db/base/coding.h"

namespace stoa {

void AppendTag(TagType type, absl::string_view value, std::string& tags) {
  AppendBigEndian<uint16_t>(1 + value.size(), tags);
  tags += static_cast<char>(type);
  tags.append(value.data(), value.size());
}

std::optional<absl::string_view> FindTag(absl::string_view tags, TagType type) {
  for (ByteReader reader(tags); !reader.rest().empty();) {
    const absl::string_view tag = reader.Bytes(reader.BigEndian<uint16_t>());
    if (!tag.empty() && tag[0] == static_cast<char>(type)) return tag.substr(1);
  }
  return std::nullopt;
}

Timestamp ExpiryOfTagged(Cell cell) {
  const std::optional<int64_t> ttl_ms =
      DecodeInt64(FindTag(cell.tags(), TagType::kTtl).value_or(""));
  Timestamp expiry = 0;
  if (!ttl_ms || __builtin_add_overflow(cell.timestamp(), *ttl_ms, &expiry)) {
    return kLatest;
  }
  return expiry;
}

}  // namespace stoa
