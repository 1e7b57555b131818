#pragma once

#include "absl/status/statusor.h"
#include "apps/http/routes.h"
#include "fsstore/dav/exchange.h"

// WebDAV's methods. An error is for ErrorResponse.
namespace stoa::fsstore::dav {

// In resources.cc.
absl::StatusOr<apps::http::Response> Get(const Exchange& exchange);
absl::StatusOr<apps::http::UploadStart> Put(const Exchange& exchange);
absl::StatusOr<apps::http::Response> Delete(const Exchange& exchange);
absl::StatusOr<apps::http::Response> MakeCollection(const Exchange& exchange);
absl::StatusOr<apps::http::Response> Copy(const Exchange& exchange);
absl::StatusOr<apps::http::Response> Move(const Exchange& exchange);

// In propfind.cc and proppatch.cc.
absl::StatusOr<apps::http::Response> FindProperties(const Exchange& exchange);
absl::StatusOr<apps::http::Response> PatchProperties(const Exchange& exchange);

// In locking.cc.
absl::StatusOr<apps::http::Response> TakeLock(const Exchange& exchange);
absl::StatusOr<apps::http::Response> ReleaseLock(const Exchange& exchange);

}  // namespace stoa::fsstore::dav
