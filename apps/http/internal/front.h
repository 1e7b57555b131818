#pragma once

#include <memory>

#include "apps/http/internal/browsers.h"
#include "apps/http/internal/router.h"
#include "apps/http/internal/server.h"
#include "apps/http/internal/sessions.h"

namespace stoa::apps::http {

// What every request goes through before its handler: the checks of its host
// and origin, its route, and the login and the rights that the route asks for.
struct Front {
  std::unique_ptr<Exchange> Open(Request request, const Caller& caller) const;

  KnownHosts hosts;
  Router router;
  const Sessions& sessions;
};

}  // namespace stoa::apps::http
