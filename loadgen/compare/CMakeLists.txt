stoa_library(loadgen_compare PUBLIC stoa_loadgen_workload)
set_property(SOURCE peers.cc PROPERTY COMPILE_DEFINITIONS STOA_SOURCE_DIR="${STOA_ROOT}")
