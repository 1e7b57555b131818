#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace stoa::fsstore {

inline constexpr size_t kMaxNameBytes = 255;
inline constexpr size_t kMaxPathNames = 256;

// The form in which names are compared and ordered: Unicode's NFC. A name that
// could not be one name in a local folder is INVALID_ARGUMENT, with the reason.
absl::StatusOr<std::string> NameKey(absl::string_view name);

// The form in which a search compares: NFC, without letter case.
std::string Folded(absl::string_view text);

// "notes (2).txt" for "notes.txt" and "2", shortened to fit kMaxNameBytes.
std::string Varied(absl::string_view name, absl::string_view remark);

// Whether editors give names like this one to the files that they save through.
bool LooksTemporary(absl::string_view name);

// Text that is safe on a terminal and stays on one line. A backslash is
// doubled. Control characters, those that reorder text, and bytes that are not
// UTF-8 become \xNN.
std::string Shown(absl::string_view text);

// A place in the store: valid names that lead down from the root.
class Path {
 public:
  // The leading slash is optional. Repeated slashes and "." are skipped.
  static absl::StatusOr<Path> Parse(absl::string_view text);

  static absl::StatusOr<Path> Of(absl::Span<const std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  bool is_root() const { return names_.empty(); }
  // The path of the first `count` names.
  Path Prefix(size_t count) const;
  // Not for the root.
  Path parent() const { return Prefix(names_.size() - 1); }
  // The last name. Not for the root.
  const std::string& name() const { return names_.back(); }
  // Refuses what NameKey refuses, and a path of more than kMaxPathNames.
  absl::StatusOr<Path> Child(absl::string_view name) const&;
  absl::StatusOr<Path> Child(absl::string_view name) &&;

  // "/a/b", byte for byte: what Parse reads back.
  std::string text() const;

  // For messages: "/a/b", through Shown.
  std::string ToString() const;

 private:
  absl::Status Append(absl::string_view name);

  std::vector<std::string> names_;
};

}  // namespace stoa::fsstore
