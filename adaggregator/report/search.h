#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/table.h"

namespace stoa::ads {

// Up to `limit` campaigns that start with `text` in any letter case, sorted. If
// `text` is itself a campaign, it is among them. The work grows with `limit`
// and `text`, not with the table.
absl::StatusOr<std::vector<std::string>> FindCampaigns(const Table& hours,
                                                       absl::string_view text,
                                                       int limit);

}  // namespace stoa::ads
