#include "stoa/database.h"

namespace stoa {

absl::string_view Version() { return STOA_VERSION; }

}  // namespace stoa
