stoa_test(interop PRIVATE stoa_engine)
set_tests_properties(interop PROPERTIES LABELS jvm)
