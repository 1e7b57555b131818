#pragma once

#include <string>
#include <utility>

#include "stoa/rights.h"

namespace stoa::apps {

// Who may call an HTTP route or a gRPC method. Each one must say.
struct Who {
  // For pages and assets that hold no data.
  static Who Anyone() { return {.needs_login = false}; }
  // Any user. The handler decides what that user may see.
  static Who LoggedIn() { return {}; }
  static Who With(Rights rights, std::string scope) {
    return {.rights = rights, .scope = std::move(scope)};
  }

  bool needs_login = true;
  Rights rights = Rights::kNone;
  std::string scope;
};

}  // namespace stoa::apps
