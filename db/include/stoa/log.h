#pragma once

#include <cstdint>

#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"

namespace stoa {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// The log goes to standard error. It starts at kWarning, so that a program that
// embeds the database stays quiet.
void SetLogLevel(LogLevel level);

void LogText(LogLevel level, absl::string_view text);

template <typename... Args>
void Log(LogLevel level, const absl::FormatSpec<Args...>& format,
         const Args&... args) {
  LogText(level, absl::StrFormat(format, args...));
}

}  // namespace stoa
