#include "stoa/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>
#include <memory>

#include "db/base/check.h"

namespace stoa {
namespace {

// Never destroyed: threads may log while the process exits.
spdlog::logger& Logger() {
  static spdlog::logger* const logger = [] {
    auto* created = new spdlog::logger(
        "stoa", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    created->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v",
                         spdlog::pattern_time_type::utc);
    created->set_level(spdlog::level::warn);
    return created;
  }();
  return *logger;
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr spdlog::level::level_enum kLevels[] = {
      spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
      spdlog::level::err};
  return kLevels[static_cast<int>(level)];
}

}  // namespace

void SetLogLevel(LogLevel level) { Logger().set_level(ToSpdlog(level)); }

void LogText(LogLevel level, absl::string_view text) {
  Logger().log(ToSpdlog(level),
               spdlog::string_view_t(text.data(), text.size()));
}

void CheckFailed(const char* condition, const char* file, int line) {
  Log(LogLevel::kError, "%s:%d: broken invariant: %s", file, line, condition);
  std::abort();
}

}  // namespace stoa
