#pragma once

#include <memory>

#include "db/engine/cursor.h"
#include "stoa/query.h"

namespace stoa {

// Shows only the cells of `whole` in `rows`, which must outlive the result.
std::unique_ptr<Cursor> ClipCursor(std::unique_ptr<Cursor> whole,
                                   const KeyRange& rows);

}  // namespace stoa
