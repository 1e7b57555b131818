#pragma once

#include <memory>

#include "db/engine/cursor.h"
#include "db/engine/hfile/block_source.h"
#include "db/engine/hfile/index_cursor.h"

namespace stoa::hfile {

// Walks the cells of one file. All three arguments must outlive the cursor.
std::unique_ptr<Cursor> NewFileCursor(const BlockSource& source,
                                      const RootIndex& root,
                                      ReadContext& context);

}  // namespace stoa::hfile
