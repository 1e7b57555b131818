#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa {

// Selects rows and cells on the server, with the meaning of HBase's filters.
// Immutable, cheap to copy and safe to share between threads. The default
// value passes everything.
class Filter {
 public:
  class Node;

  Filter() = default;

  // Reads HBase's filter language, such as "PrefixFilter('a') AND
  // KeyOnlyFilter()".
  static absl::StatusOr<Filter> Parse(absl::string_view text);

  // Text that Parse reads back to an equal filter. Not always valid UTF-8.
  std::string ToString() const;

  bool empty() const { return root_ == nullptr; }

  // An error if the filter was built from a bad argument or nests too deeply.
  // A call that is given such a filter fails with this status.
  absl::Status status() const;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace stoa
