#include "fsstore/dav/href.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

constexpr char kMount[] = "dav";

// Without the user, and without the port, which a proxy may have changed.
absl::string_view HostName(absl::string_view authority) {
  if (const size_t at = authority.rfind('@'); at != absl::string_view::npos) {
    authority.remove_prefix(at + 1);
  }
  return absl::EndsWith(authority, "]")
             ? authority
             : authority.substr(0, authority.rfind(':'));
}

}  // namespace

absl::StatusOr<Path> RequestedPath(const apps::http::Request& request) {
  return Path::Of(request.rest);
}

absl::StatusOr<std::optional<Path>> PathOfUrl(
    absl::string_view url, const apps::http::Request& request) {
  if (absl::StrContains(url, '?')) {
    return absl::InvalidArgumentError(
        absl::StrCat(Shown(url), " has a query; in a name, write ? as %3F"));
  }
  if (absl::StartsWithIgnoreCase(url, "http://") ||
      absl::StartsWithIgnoreCase(url, "https://")) {
    url.remove_prefix(url.find('/') + 2);
    const absl::string_view authority = url.substr(0, url.find('/'));
    if (!absl::EqualsIgnoreCase(
            HostName(authority),
            HostName(request.Header("host").value_or(authority)))) {
      return std::nullopt;
    }
    url.remove_prefix(authority.size());
  } else if (!absl::StartsWith(url, "/")) {
    return absl::InvalidArgumentError(
        absl::StrCat(Shown(url), " is neither a URL nor an absolute path"));
  }
  STOA_ASSIGN_OR_RETURN(const auto names, apps::http::SplitPath(url));
  if (names.empty() || names.front() != kMount) return std::nullopt;
  STOA_ASSIGN_OR_RETURN(Path path,
                        Path::Of(absl::MakeConstSpan(names).subspan(1)));
  return path;
}

std::string Href(const Path& path, NodeType type) {
  std::string href = absl::StrCat("/", kMount, "/");
  for (const std::string& name : path.names()) {
    href =
        ChildHref(href, name, &name == &path.name() ? type : NodeType::kFolder);
  }
  return href;
}

std::string ChildHref(absl::string_view folder_href, absl::string_view name,
                      NodeType type) {
  return absl::StrCat(folder_href, apps::http::PercentEncode(name),
                      type == NodeType::kFolder ? "/" : "");
}

}  // namespace stoa::fsstore::dav
