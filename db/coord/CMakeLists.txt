stoa_library(coord PUBLIC stoa_base PRIVATE absl::random_random StoaDep::zookeeper)
target_compile_definitions(stoa_coord PRIVATE THREADED)
