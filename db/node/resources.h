#pragma once

#include <cstdint>

#include "absl/status/status.h"

// What a process that hosts regions takes of its machine.
namespace stoa {

// Less is a size whose unit was left out.
inline constexpr int64_t kLeastMemoryBytes = 16 << 20;

// The setting is as OpenOptions::memory_bytes.
absl::Status CheckMemorySetting(int64_t setting);
int64_t MemoryFor(int64_t setting);

// Every store file and every client takes a descriptor.
void RaiseDescriptorLimit();

}  // namespace stoa
