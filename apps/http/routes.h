#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "apps/http/message.h"
#include "apps/who.h"

namespace stoa::apps::http {

// Handlers run on many threads at once, and may block. An error is sent as
// Response::Error. The body is in memory, and at most kBodyBytes.
using Handler = std::function<absl::StatusOr<Response>(const Request&)>;
inline constexpr int64_t kBodyBytes = 1 << 20;

// Runs before the body is read, and either takes it or answers without it.
using UploadStart = std::variant<std::unique_ptr<Upload>, Response>;
using UploadHandler =
    std::function<absl::StatusOr<UploadStart>(const Request&)>;

// A file that stoa_embed() has compiled into the program.
struct Asset {
  absl::string_view name;
  absl::string_view content;
};

struct Route {
  std::string method;
  // "/api/report", or "/dav/*" for "/dav" and all below it.
  std::string pattern;
  Who who;
  std::variant<Handler, UploadHandler> handler;
  bool is_asset = false;
};

// The routes of a server, all added before it starts. The longest pattern that
// matches wins. A GET route answers HEAD too, and must change nothing.
//
//   routes.Add("GET", "/api/orders", Who::With(Rights::kRead, "orders"),
//              [&](const http::Request& request) { return List(request); });
class Routes {
 public:
  void Add(std::string method, std::string pattern, Who who, Handler handler);
  void AddUpload(std::string method, std::string pattern, Who who,
                 UploadHandler handler);
  // Serves each to anyone as /NAME, and index.html as /.
  void AddAssets(absl::Span<const Asset> assets);

  const std::vector<Route>& all() const { return routes_; }

 private:
  std::vector<Route> routes_;
};

}  // namespace stoa::apps::http
