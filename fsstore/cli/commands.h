#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "apps/database.h"

namespace stoa::fsstore {

// The command line. Each command reads the fields that it has options for.
struct Arguments {
  apps::DatabaseOptions db;
  std::vector<std::string> paths;  // mkdir, cat, stat
  std::string path;                // put, get
  std::string folder = "/";        // ls
  std::string local;               // put, get
  bool force = false;              // put, get
  bool parents = false;            // mkdir
  bool long_listing = false;       // ls
};

absl::Status RunMkdir(const Arguments& arguments);
absl::Status RunPut(const Arguments& arguments);
absl::Status RunGet(const Arguments& arguments);
absl::Status RunCat(const Arguments& arguments);
absl::Status RunLs(const Arguments& arguments);
absl::Status RunStat(const Arguments& arguments);

}  // namespace stoa::fsstore
