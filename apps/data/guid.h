#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::apps::data {

// A 128-bit id. Its bytes, its text and its value all sort alike. The default
// is all zeros, which Random never returns.
class Guid {
 public:
  static constexpr size_t kBytes = 16;

  // A UUID of version 4, from the system's random source.
  static Guid Random();
  // Reads what ToString writes, in either letter case, also inside braces.
  static absl::StatusOr<Guid> Parse(absl::string_view text);
  // Returns nullopt unless there are exactly kBytes.
  static std::optional<Guid> FromBytes(absl::string_view bytes);

  // Such as "1b4e28ba-2fa1-41d2-883f-0016d3cca427".
  std::string ToString() const;
  // A view into this object.
  absl::string_view bytes() const {
    return {reinterpret_cast<const char*>(bytes_.data()), kBytes};
  }

  auto operator<=>(const Guid&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Guid& guid) {
    return Hash::combine(std::move(hash), guid.bytes_);
  }

 private:
  std::array<unsigned char, kBytes> bytes_{};
};

std::ostream& operator<<(std::ostream& out, const Guid& guid);

// Lets a Guid be a command's option.
absl::Status ParseValue(absl::string_view text, Guid& value);

}  // namespace stoa::apps::data
