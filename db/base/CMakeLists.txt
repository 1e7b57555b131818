pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
stoa_library(base
  PUBLIC stoa_api Threads::Threads
    absl::btree absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::function_ref
    absl::inlined_vector absl::node_hash_map absl::random_random absl::str_format
  PRIVATE spdlog::spdlog PkgConfig::isal PkgConfig::prometheus)
set_property(SOURCE version.cc PROPERTY COMPILE_DEFINITIONS STOA_VERSION="${PROJECT_VERSION}")
