#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace stoa {

// Either part may be "", the root.
inline std::string JoinPath(absl::string_view folder, absl::string_view name) {
  return absl::StrCat(folder, folder.empty() || name.empty() ? "" : "/", name);
}

// All before the last '/', or "" if there is none.
inline absl::string_view FolderOf(absl::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == absl::string_view::npos ? 0 : slash);
}

// All after the last '/'.
inline absl::string_view NameOf(absl::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace stoa
