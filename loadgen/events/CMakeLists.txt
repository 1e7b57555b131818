stoa_library(loadgen_events PUBLIC stoa_loadgen_workload PRIVATE StoaDep::rdkafka)
