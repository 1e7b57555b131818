#include "apps/data/guid.h"

#include <uuid/uuid.h>

#include <cstring>
#include <ostream>

#include "absl/strings/ascii.h"
#include "stoa/status.h"

namespace stoa::apps::data {

Guid Guid::Random() {
  Guid guid;
  uuid_generate_random(guid.bytes_.data());
  return guid;
}

absl::StatusOr<Guid> Guid::Parse(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.size() > 1 && text.front() == '{' && text.back() == '}') {
    text = text.substr(1, text.size() - 2);
  }
  Guid guid;
  if (text.size() + 1 != UUID_STR_LEN ||
      uuid_parse(std::string(text).c_str(), guid.bytes_.data()) != 0) {
    return absl::InvalidArgumentError(
        "expected a GUID, such as 1b4e28ba-2fa1-41d2-883f-0016d3cca427");
  }
  return guid;
}

std::optional<Guid> Guid::FromBytes(absl::string_view bytes) {
  if (bytes.size() != kBytes) return std::nullopt;
  Guid guid;
  std::memcpy(guid.bytes_.data(), bytes.data(), kBytes);
  return guid;
}

std::string Guid::ToString() const {
  std::array<char, UUID_STR_LEN> text;
  uuid_unparse_lower(bytes_.data(), text.data());
  return text.data();
}

std::ostream& operator<<(std::ostream& out, const Guid& guid) {
  return out << guid.ToString();
}

absl::Status ParseValue(absl::string_view text, Guid& value) {
  STOA_ASSIGN_OR_RETURN(value, Guid::Parse(text));
  return absl::OkStatus();
}

}  // namespace stoa::apps::data
