stoa_test(coord PRIVATE stoa_coord stoa_test_peers)
set_tests_properties(coord PROPERTIES LABELS jvm)
