#pragma once

#include <ftw.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace stoa::test {

// A new, empty folder that is removed with its contents on destruction. It does
// without <filesystem>, which every test would have to compile.
class TempFolder {
 public:
  TempFolder() {
    const char* parent = std::getenv("TMPDIR");
    if (parent == nullptr || *parent == '\0') parent = "/tmp";
    path_ = absl::StrCat(parent, "/stoa-test-XXXXXX");
    if (mkdtemp(path_.data()) == nullptr) {
      std::perror(path_.c_str());
      std::abort();
    }
  }
  ~TempFolder() {
    constexpr int kOpenFolders = 16;
    const auto remove = [](const char* path, const struct stat*, int, FTW*) {
      std::remove(path);
      return 0;
    };
    nftw(path_.c_str(), remove, kOpenFolders, FTW_DEPTH | FTW_PHYS);
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(absl::string_view name) const {
    return absl::StrCat(path_, "/", name);
  }

 private:
  std::string path_;
};

}  // namespace stoa::test
