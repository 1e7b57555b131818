#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/http/message.h"
#include "fsstore/store/info.h"
#include "fsstore/store/names.h"

// Between a user's paths and the URLs below /dav/.
namespace stoa::fsstore::dav {

absl::StatusOr<Path> RequestedPath(const apps::http::Request& request);

// Of a URL or an absolute path in one of the request's headers. Nullopt if it
// is on another host, or not below /dav/.
absl::StatusOr<std::optional<Path>> PathOfUrl(
    absl::string_view url, const apps::http::Request& request);

// An absolute path, which needs no escapes in XML. A folder's ends in a slash.
std::string Href(const Path& path, NodeType type);
std::string ChildHref(absl::string_view folder_href, absl::string_view name,
                      NodeType type);

}  // namespace stoa::fsstore::dav
