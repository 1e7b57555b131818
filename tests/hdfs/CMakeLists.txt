stoa_test(hdfs PRIVATE stoa_client stoa_hdfs_proto stoa_node stoa_test_peers)
target_sources(hdfs_test PRIVATE ../fs/file_system_contract.cc)
set_tests_properties(hdfs PROPERTIES LABELS jvm)
