#pragma once

#include "apps/http/routes.h"
#include "store.h"

namespace starter {

// POST /api/points adds a Point, and GET /api/samples answers a Query. Their
// fields are the parameters of the URL.
void AddRoutes(const Points& points, stoa::apps::http::Routes& routes);

}  // namespace starter
