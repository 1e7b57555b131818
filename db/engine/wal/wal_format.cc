#include "db/engine/wal/wal_format.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

namespace stoa {

std::string WalFileName(uint64_t number) {
  return absl::StrFormat("%010d.wal", number);
}

std::optional<uint64_t> ParseWalFileName(absl::string_view name) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(name.substr(0, name.find('.')), &number) ||
      name != WalFileName(number)) {
    return std::nullopt;
  }
  return number;
}

}  // namespace stoa
