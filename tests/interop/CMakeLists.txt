stoa_test(interop PRIVATE stoa_apps stoa_client stoa_engine stoa_node)
set_tests_properties(interop PROPERTIES LABELS jvm)
