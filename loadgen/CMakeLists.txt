stoa_add_folders(workload events micro)
stoa_program(loadgen PRIVATE stoa_loadgen_events)
