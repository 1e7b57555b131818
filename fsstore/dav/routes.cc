#include "fsstore/dav/routes.h"

#include <memory>
#include <utility>

#include "fsstore/dav/exchange.h"
#include "fsstore/dav/methods.h"
#include "fsstore/dav/refusal.h"

namespace stoa::fsstore {
namespace {

using apps::Who;
using apps::http::Request;
using apps::http::Response;

constexpr char kPattern[] = "/dav/*";

absl::StatusOr<Response> Options(const Request& /*request*/) {
  Response response;
  response.Set("DAV", "1, 2")
      .Set("Allow", dav::kMethods)
      .Set("MS-Author-Via", "DAV");
  return response;
}

template <typename Answer>
auto HandlerOf(std::shared_ptr<const dav::Site> site,
               absl::StatusOr<Answer> (*method)(const dav::Exchange&)) {
  return [site = std::move(site),
          method](const Request& request) -> absl::StatusOr<Answer> {
    const auto exchange = dav::Exchange::Begin(*site, request);
    absl::StatusOr<Answer> answer =
        exchange.ok() ? method(*exchange) : exchange.status();
    if (answer.ok()) return answer;
    return Answer(dav::ErrorResponse(answer.status()));
  };
}

}  // namespace

void AddDavRoutes(apps::http::Routes& routes, const FileStore& store,
                  DavOptions options) {
  const auto site = std::make_shared<const dav::Site>(
      dav::Site{.store = store,
                .locks = dav::LockTable(store.locks(), std::move(options.now)),
                .disk = std::move(options.disk)});

  // Explorer asks this before it mounts anything below, and with no login.
  routes.Add("OPTIONS", "/", Who::Anyone(), Options);
  routes.Add("OPTIONS", kPattern, Who::LoggedIn(), Options);
  routes.AddUpload("PUT", kPattern, Who::LoggedIn(), HandlerOf(site, dav::Put));
  for (const auto& [name, method] : {std::pair{"GET", &dav::Get},
                                     {"DELETE", dav::Delete},
                                     {"MKCOL", dav::MakeCollection},
                                     {"COPY", dav::Copy},
                                     {"MOVE", dav::Move},
                                     {"PROPFIND", dav::FindProperties},
                                     {"PROPPATCH", dav::PatchProperties},
                                     {"LOCK", dav::TakeLock},
                                     {"UNLOCK", dav::ReleaseLock}}) {
    routes.Add(name, kPattern, Who::LoggedIn(), HandlerOf(site, method));
  }
}

}  // namespace stoa::fsstore
