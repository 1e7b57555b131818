stoa_test(real_peers PRIVATE stoa_test_peers)
set_tests_properties(real_peers PROPERTIES LABELS jvm)
