stoa_library(loadgen_compare PUBLIC stoa_loadgen_workload PRIVATE stoa_fsstore stoa_loadgen_events absl::cleanup)
set_property(SOURCE peers.cc PROPERTY COMPILE_DEFINITIONS STOA_SOURCE_DIR="${STOA_ROOT}")
