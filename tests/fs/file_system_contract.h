#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "db/fs/file_system.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

// Makes an empty file system, in the given local folder if it needs one.
using FileSystemMaker =
    std::shared_ptr<FileSystem> (*)(const std::string& folder);

// What must hold for every kind of file system.
class FileSystemTest : public testing::TestWithParam<FileSystemMaker> {
 protected:
  const TempFolder folder_;
  const std::shared_ptr<FileSystem> fs_ = GetParam()(folder_.path());
};

}  // namespace stoa::test
