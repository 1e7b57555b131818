stoa_library(base
  PUBLIC stoa_api Threads::Threads
    absl::btree absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::function_ref
    absl::inlined_vector absl::node_hash_map absl::random_random absl::str_format
  PRIVATE spdlog::spdlog StoaDep::isal StoaDep::prometheus)
set_property(SOURCE version.cc PROPERTY COMPILE_DEFINITIONS STOA_VERSION="${PROJECT_VERSION}")
