#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "db/protocol/transport.h"
#include "stoa/database.h"

namespace stoa {

// Runs a folder's database in this process, or reaches the program that does.
//
// This is the one tie between Open and the database itself. It is weak, so its
// address is null unless the program links Stoa::db, which asks the linker for
// it by this plain name. A program may thus link Stoa::client as well, in any
// order.
[[gnu::weak]] absl::StatusOr<std::shared_ptr<Transport>> OpenFolder(
    const std::string& folder,
    const OpenOptions& options) __asm__("stoa_open_folder");

}  // namespace stoa
