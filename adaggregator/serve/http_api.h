#pragma once

#include "adaggregator/serve/data_set.h"
#include "apps/http/routes.h"

namespace stoa::ads {

// Adds /api/*. `data` must outlive the routes.
void AddApiRoutes(const ServedDataSet& data, apps::http::Routes& routes);

}  // namespace stoa::ads
