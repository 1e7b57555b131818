#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "absl/strings/str_format.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/fs/simulated_file_system.h"
#include "tests/engine/hfile/sample_cells.h"
#include "tests/support/status.h"

namespace stoa::test {

class HFileFixture : public testing::Test {
 protected:
  static std::string NumberedRow(int i) { return absl::StrFormat("r%07d", i); }

  // One cell in each of the rows 0, 2, 4 and so on.
  static SampleCells EvenRows(int count, size_t value_bytes = 100) {
    const std::string value(value_bytes, 'v');
    SampleCells cells;
    for (int i = 0; i < count; ++i) {
      cells.emplace_back(CellParts{.row = NumberedRow(2 * i), .value = value});
    }
    return cells;
  }

  // Returns the path of a new file.
  std::string Write(const SampleCells& cells, const HFileOptions& options) {
    std::string path = absl::StrFormat("store%d", ++files_);
    STOA_EXPECT_OK(WriteHFile(*fs_, path, cells, options));
    return path;
  }
  absl::StatusOr<std::unique_ptr<HFileReader>> Open(absl::string_view path) {
    return HFileReader::Open(Must(fs_->Open(path)), cache_);
  }
  std::unique_ptr<HFileReader> Build(const SampleCells& cells,
                                     const HFileOptions& options = {}) {
    return Must(Open(Write(cells, options)));
  }
  int64_t reads() const { return disk_.count(DiskOperation::kRead); }

  SimulatedDisk disk_;
  const std::shared_ptr<FileSystem> fs_ = disk_.Mount();
  BlockCache cache_{16 << 20};
  ReadContext context_;
  SearchKey search_;

 private:
  int files_ = 0;
};

}  // namespace stoa::test
