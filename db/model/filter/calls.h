#pragma once

#include "absl/strings/string_view.h"
#include "db/model/filter/reader.h"
#include "stoa/filter.h"

namespace stoa::filter {

// Builds a filter from as many arguments as it takes.
using Call = Filter (*)(Arguments&);

// The filter of this name in the filter language; null if there is none.
Call FindCall(absl::string_view name);

}  // namespace stoa::filter
