stoa_test(cluster PRIVATE stoa_coord stoa_rpc stoa_test_peers stoa_test_processes stoa_test_web)
stoa_link(cluster_test PRIVATE StoaDep::asio)
set_tests_properties(cluster PROPERTIES LABELS jvm)
