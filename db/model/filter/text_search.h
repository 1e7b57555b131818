#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/comparator.h"

namespace stoa {

// A compiled search, which takes time linear in the text. Thread-safe.
class TextSearch {
 public:
  using Compiled = absl::StatusOr<std::shared_ptr<const TextSearch>>;

  // Ignores letter case.
  static Compiled ForSubstring(absl::string_view text);
  // `pattern` has Java's syntax.
  static Compiled ForRegex(absl::string_view pattern, RegexOptions options);

  virtual ~TextSearch() = default;
  virtual bool IsFoundIn(absl::string_view text) const = 0;
};

}  // namespace stoa
