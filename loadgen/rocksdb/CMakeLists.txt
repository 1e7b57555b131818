# RocksDB is only a peer: without it, everything else still builds.
stoa_look_for(problem rocksdb)
if(NOT problem)
  stoa_program(loadgen-rocksdb PRIVATE stoa_loadgen_workload StoaDep::rocksdb)
  add_dependencies(loadgen loadgen-rocksdb)
endif()
