#pragma once

#include <cstdint>
#include <string>

namespace stoa {

// The machine's memory, or the tightest limit of this process's cgroup and its
// ancestors if that is less. /proc and /sys are looked for below `root`.
int64_t UsableMemoryBytes(const std::string& root = "");

}  // namespace stoa
