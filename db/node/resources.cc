#include "db/node/resources.h"

#include <sys/resource.h>

#include "absl/strings/str_cat.h"
#include "db/node/machine_memory.h"

namespace stoa {

absl::Status CheckMemorySetting(int64_t setting) {
  if (setting == 0 || setting >= kLeastMemoryBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the memory setting must be at least ",
                   kLeastMemoryBytes >> 20, " MiB, not ", setting, " bytes"));
}

int64_t MemoryFor(int64_t setting) {
  return setting != 0 ? setting : UsableMemoryBytes() / 4;
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace stoa
