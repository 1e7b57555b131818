#pragma once

#include <memory>

#include "db/fs/file_system.h"
#include "tests/local_cluster/life.h"

namespace stoa::test {

// `disk` as one process has it: each change is a step, and every call waits
// while the process is paused and fails once it is dead. `life` must outlive
// the result and its files.
std::unique_ptr<FileSystem> MortalFileSystem(std::shared_ptr<FileSystem> disk,
                                             const Life& life);

}  // namespace stoa::test
