#include "adaggregator/serve/data_set.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::ads {

apps::Who ServedDataSet::readers() const {
  return apps::Who::With(Rights::kRead, options_.TableNames().front());
}

absl::StatusOr<Tables> ServedDataSet::OpenFor(const User& user) const {
  for (const std::string& table : options_.TableNames()) {
    STOA_RETURN_IF_ERROR(user.Check(Rights::kRead, table));
  }
  return Tables::Open(database_, options_, apps::Access::kRead);
}

absl::StatusOr<int> ListLimit(std::optional<int> asked) {
  constexpr int kDefault = 20;
  constexpr int kMost = 500;  // Of 4 KiB each, they fit in a gRPC reply.
  const int limit = asked.value_or(kDefault);
  if (limit >= 1 && limit <= kMost) return limit;
  return absl::InvalidArgumentError(
      absl::StrCat("limit takes a number from 1 to ", kMost));
}

}  // namespace stoa::ads
