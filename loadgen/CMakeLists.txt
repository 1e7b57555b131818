stoa_program(loadgen PRIVATE stoa_loadgen_compare stoa_loadgen_events stoa_loadgen_run stoa_node)
# `loadgen compare` starts the programs that lie beside it.
add_dependencies(loadgen stoa adaggregator)
stoa_add_folders(workload run events compare rocksdb micro cluster reports webdav)
