#include "stoa/status.h"

#include "absl/strings/str_cat.h"

namespace stoa {

absl::Status WithContext(const absl::Status& status,
                         absl::string_view context) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

}  // namespace stoa
