#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

// The bytes of a log file. docs/formats.md has the layout.
namespace stoa {

std::string WalFileName(uint64_t number);
// Nullopt for a name that WalFileName does not give.
std::optional<uint64_t> ParseWalFileName(absl::string_view name);

}  // namespace stoa
