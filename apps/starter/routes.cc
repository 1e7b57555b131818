#include "routes.h"

#include "apps/http/parameters.h"

namespace starter {
namespace {

namespace http = ::stoa::apps::http;
using ::stoa::Rights;
using ::stoa::apps::Who;

absl::StatusOr<http::Response> PostPoint(const Points& points,
                                         const http::Request& request) {
  Point point;
  STOA_RETURN_IF_ERROR(http::ReadParameters(request, {{"name", point.name},
                                                      {"tags", point.tags},
                                                      {"time", point.time},
                                                      {"value", point.value}}));
  STOA_RETURN_IF_ERROR(Add(points, point));
  return http::Response{.status = 204};
}

absl::StatusOr<http::Response> GetSamples(const Points& points,
                                          const http::Request& request) {
  Query query;
  STOA_RETURN_IF_ERROR(http::ReadParameters(request, {{"name", query.name},
                                                      {"tags", query.tags},
                                                      {"from", query.from},
                                                      {"to", query.to},
                                                      {"step", query.step}}));
  STOA_ASSIGN_OR_RETURN(const auto samples, Read(points, query));
  return http::Response::Json(ToJson(samples));
}

}  // namespace

void AddRoutes(const Points& points, http::Routes& routes) {
  routes.Add("POST", "/api/points", Who::With(Rights::kWrite, kTable),
             std::bind_front(PostPoint, points));
  routes.Add("GET", "/api/samples", Who::With(Rights::kRead, kTable),
             std::bind_front(GetSamples, points));
}

}  // namespace starter
