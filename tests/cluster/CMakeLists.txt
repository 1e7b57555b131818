stoa_test(cluster PRIVATE stoa_coord stoa_rpc stoa_test_peers stoa_test_processes)
target_include_directories(cluster_test SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
set_tests_properties(cluster PROPERTIES LABELS jvm)
