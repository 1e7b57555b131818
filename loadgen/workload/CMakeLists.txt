stoa_library(loadgen_workload PUBLIC stoa_apps Threads::Threads nlohmann_json::nlohmann_json)
