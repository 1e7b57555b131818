#include "tests/support/temp_folder.h"

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "db/base/check.h"

namespace stoa::test {

TempFolder::TempFolder()
    : path_(std::filesystem::temp_directory_path() / "stoa-test-XXXXXX") {
  STOA_CHECK(mkdtemp(path_.data()) != nullptr);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::operator/(absl::string_view name) const {
  return absl::StrCat(path_, "/", name);
}

}  // namespace stoa::test
