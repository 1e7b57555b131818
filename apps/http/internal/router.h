#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/http/routes.h"

namespace stoa::apps::http {

// Finds the route of a request. Thread-safe.
class Router {
 public:
  struct Match {
    const Route* route = nullptr;
    std::vector<std::string> rest;
    // With no route: the methods that the path has, as for the header Allow.
    std::string allowed;
  };

  // Fails for a bad or repeated pattern. `routes` must stay as it is.
  static absl::StatusOr<Router> Of(const Routes& routes);

  Match Find(absl::string_view method,
             const std::vector<std::string>& segments) const;

 private:
  struct Entry {
    std::vector<std::string> segments;
    bool takes_rest = false;
    const Route* route = nullptr;
  };

  std::vector<Entry> entries_;  // The most exact first.
};

}  // namespace stoa::apps::http
