#include "apps/http/routes.h"

#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace stoa::apps::http {
namespace {

std::string ContentTypeOf(absl::string_view name) {
  constexpr std::pair<absl::string_view, absl::string_view> kTypes[] = {
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".json", "application/json"},
      {".webmanifest", "application/manifest+json"},
      {".wasm", "application/wasm"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".jpeg", "image/jpeg"},
      {".gif", "image/gif"},
      {".webp", "image/webp"},
      {".ico", "image/x-icon"},
      {".woff2", "font/woff2"}};
  for (const auto& [ending, type] : kTypes) {
    if (absl::EndsWithIgnoreCase(name, ending)) return std::string(type);
  }
  return "application/octet-stream";
}

// Browsers keep an asset, and ask each time whether it has changed.
Handler AssetHandler(Asset asset) {
  const size_t hash = std::hash<std::string_view>()(
      {asset.content.data(), asset.content.size()});
  return [asset, tag = absl::StrCat("\"", absl::Hex(hash), "\"")](
             const Request& request) -> absl::StatusOr<Response> {
    Response response{.headers = {{"Content-Type", ContentTypeOf(asset.name)},
                                  {"Cache-Control", "no-cache"},
                                  {"ETag", tag}}};
    if (absl::StrContains(request.Header("if-none-match").value_or(""), tag)) {
      response.status = 304;
    }
    // With a 304 only its length is sent.
    response.body = std::string(asset.content);
    return response;
  };
}

}  // namespace

void Routes::Add(std::string method, std::string pattern, Who who,
                 Handler handler) {
  routes_.push_back({std::move(method), std::move(pattern), std::move(who),
                     std::move(handler)});
}

void Routes::AddUpload(std::string method, std::string pattern, Who who,
                       UploadHandler handler) {
  routes_.push_back({std::move(method), std::move(pattern), std::move(who),
                     std::move(handler)});
}

void Routes::AddAssets(absl::Span<const Asset> assets) {
  for (const Asset& asset : assets) {
    Add("GET",
        asset.name == "index.html" ? "/" : "/" + PercentEncode(asset.name),
        Who::Anyone(), AssetHandler(asset));
    routes_.back().is_asset = true;
  }
}

}  // namespace stoa::apps::http
