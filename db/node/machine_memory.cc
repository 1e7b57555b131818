#include "db/node/machine_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace stoa {

int64_t UsableMemoryBytes(const std::string& root) {
  int64_t bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // "0::/path" under cgroup v2, "7:memory:/path" under v1.
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const bool v2 = fields[1].empty();
    if (!v2 && fields[1] != "memory") continue;
    std::string folder = absl::StrCat(root, "/sys/fs/cgroup/", fields[1]);
    for (const absl::string_view name : absl::StrSplit(fields[2], '/')) {
      absl::StrAppend(&folder, name, "/");
      std::ifstream file(folder +
                         (v2 ? "memory.max" : "memory.limit_in_bytes"));
      if (int64_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace stoa
