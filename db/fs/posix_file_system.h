#pragma once

#include <memory>
#include <string>

#include "db/fs/file_system.h"

namespace stoa {

// The files below the local folder `root`, which need not exist yet:
// CreateFolder("") makes it. Whatever it creates is private to this user.
std::shared_ptr<FileSystem> NewPosixFileSystem(std::string root);

}  // namespace stoa
