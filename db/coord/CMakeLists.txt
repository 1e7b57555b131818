find_path(ZOOKEEPER_INCLUDE_DIR zookeeper/zookeeper.h REQUIRED)
find_library(ZOOKEEPER_LIBRARY zookeeper_mt REQUIRED)

stoa_library(coord PUBLIC stoa_base PRIVATE absl::random_random ${ZOOKEEPER_LIBRARY})
target_include_directories(stoa_coord SYSTEM PRIVATE ${ZOOKEEPER_INCLUDE_DIR})
target_compile_definitions(stoa_coord PRIVATE THREADED)
