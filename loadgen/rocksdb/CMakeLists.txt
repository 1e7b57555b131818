# RocksDB is only a peer: without it, everything else still builds.
find_library(rocksdb_library rocksdb)
find_path(rocksdb_headers rocksdb/db.h)
if(rocksdb_library AND rocksdb_headers)
  stoa_program(loadgen-rocksdb PRIVATE stoa_loadgen_workload "${rocksdb_library}")
  target_include_directories(loadgen-rocksdb SYSTEM PRIVATE "${rocksdb_headers}")
  add_dependencies(loadgen loadgen-rocksdb)
endif()
