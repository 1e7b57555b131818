#pragma once

#include "apps/http/routes.h"
#include "fsstore/store/file_store.h"

namespace stoa::fsstore {

// Adds the page at "/", and below "/api/" what it calls; docs/fsstore-web.md
// lists the routes. Each acts as the user who is logged in.
void AddWebRoutes(apps::http::Routes& routes, const FileStore& store);

}  // namespace stoa::fsstore
