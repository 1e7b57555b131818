find_package(simdjson CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_library(STOA_LIBCSV csv REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

stoa_library(adaggregator
  PUBLIC stoa_apps absl::flat_hash_map
  PRIVATE absl::random_random simdjson::simdjson nlohmann_json::nlohmann_json ${STOA_LIBCSV}
    PkgConfig::rdkafka PkgConfig::isal PkgConfig::utf8proc)
stoa_program(adaggregator PRIVATE stoa_adaggregator)
