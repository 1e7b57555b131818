#include "apps/data/key_span.h"

#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"

namespace stoa::apps::data::internal {
namespace {

void Narrow(std::optional<KeyRange>& range, const KeyRange& to) {
  if (range) range = range->Intersect(to);
}

std::string SaltByte(int salt) { return {static_cast<char>(salt)}; }

}  // namespace

KeySpan::KeySpan(std::string prefix, size_t prefix_parts, int salts,
                 std::optional<char> salt)
    : prefix_(std::move(prefix)),
      prefix_parts_(prefix_parts),
      salts_(salts),
      salt_(salt),
      range_(KeyRange{prefix_, PrefixEnd(prefix_)}) {}

void KeySpan::KeepStartingWith(absl::string_view bytes) {
  KeepAfter(bytes, /*inclusive=*/true);
  KeepBefore(bytes, /*inclusive=*/true);
}

void KeySpan::KeepAfter(absl::string_view bytes, bool inclusive) {
  std::string start = absl::StrCat(prefix_, bytes);
  if (!inclusive) {
    start = PrefixEnd(start);
    if (start.empty()) range_.reset();  // Nothing sorts after \xFF\xFF...
  }
  Narrow(range_, {.start = std::move(start)});
}

void KeySpan::KeepBefore(absl::string_view bytes, bool inclusive) {
  const std::string bound = absl::StrCat(prefix_, bytes);
  Narrow(range_, {.stop = inclusive ? PrefixEnd(bound) : bound});
}

void KeySpan::KeepPast(absl::string_view row, bool reverse) {
  const std::string key(absl::ClippedSubstr(row, salts_ > 0 ? 1 : 0));
  Narrow(range_,
         reverse ? KeyRange{.stop = key} : KeyRange{.start = KeyAfter(key)});
}

std::vector<KeyRange> KeySpan::Ranges() const {
  if (!range_ || range_->empty()) return {};
  if (salts_ == 0) return {*range_};
  std::vector<KeyRange> ranges;
  for (int salt = 0; salt < salts_; ++salt) {
    if (salt_ && *salt_ != salt) continue;
    ranges.push_back({SaltByte(salt) + range_->start,
                      range_->stop.empty() ? SaltByte(salt + 1)
                                           : SaltByte(salt) + range_->stop});
  }
  return ranges;
}

std::vector<std::string> SaltSplitKeys(int salts) {
  std::vector<std::string> keys;
  for (int salt = 1; salt < salts; ++salt) keys.push_back(SaltByte(salt));
  return keys;
}

}  // namespace stoa::apps::data::internal
