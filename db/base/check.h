#pragma once

// Stops the process if one of our own invariants is broken, in every build.
// Bad requests and damaged files get a Status instead.
#define STOA_CHECK(condition)            \
  (__builtin_expect(!!(condition), true) \
       ? void()                          \
       : ::stoa::CheckFailed(#condition, __FILE__, __LINE__))

namespace stoa {

[[noreturn]] void CheckFailed(const char* condition, const char* file,
                              int line);

}  // namespace stoa
