pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
stoa_library(loadgen_events PUBLIC stoa_loadgen_workload PRIVATE PkgConfig::rdkafka)
