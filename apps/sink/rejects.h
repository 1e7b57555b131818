#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "apps/sink/store.h"
#include "stoa/mutation.h"

namespace stoa::apps::sink {

// For Store::rejects, which ReadRejects reads. A replay writes the same row
// again. Only the start of a long record is kept.
RowMutation KeepReject(const Store& store, absl::string_view mark_name,
                       int64_t position, std::string where, std::string reason,
                       absl::string_view record);

}  // namespace stoa::apps::sink
