#include "apps/output.h"

#include <cerrno>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

constexpr absl::string_view kCannotWrite = "cannot write to standard output";

}  // namespace

absl::Status Print(absl::string_view text) {
  if (text.empty() || std::fwrite(text.data(), text.size(), 1, stdout) == 1) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, kCannotWrite);
}

absl::Status FlushOutput() {
  if (std::fflush(stdout) != 0) return absl::ErrnoToStatus(errno, kCannotWrite);
  if (std::ferror(stdout) != 0) return absl::DataLossError(kCannotWrite);
  return absl::OkStatus();
}

absl::Status PrintReady(
    const std::vector<std::pair<std::string, std::string>>& addresses) {
  std::string line = "ready";
  for (const auto& [name, address] : addresses) {
    absl::StrAppend(&line, " ", name, "=", address);
  }
  STOA_RETURN_IF_ERROR(Print(line + "\n"));
  return FlushOutput();
}

}  // namespace stoa::apps
