stoa_library(adaggregator
  PUBLIC stoa_apps absl::flat_hash_map
  PRIVATE simdjson::simdjson nlohmann_json::nlohmann_json StoaDep::csv StoaDep::protobuf)

# The reports' fronts.
find_file(STOA_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
file(GLOB dashboard CONFIGURE_DEPENDS web/*)
stoa_embed(stoa_adaggregator stoa::ads::DashboardAssets ${dashboard} "${STOA_CHART_JS}")
stoa_protos(stoa_ads_proto proto stoa/ads/v1/reports.proto)
target_link_libraries(stoa_adaggregator PRIVATE stoa_ads_proto StoaDep::utf8proc)

stoa_program(adaggregator PRIVATE stoa_adaggregator)
