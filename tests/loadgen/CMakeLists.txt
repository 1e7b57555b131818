stoa_test(loadgen PRIVATE stoa_loadgen_compare stoa_loadgen_run stoa_node StoaDep::rdkafka)
add_dependencies(loadgen_test loadgen)

set_tests_properties(loadgen PROPERTIES ENVIRONMENT "GTEST_FILTER=-Jvm*")
add_test(NAME loadgen_jvm COMMAND loadgen_test --gtest_filter=Jvm*)
set_tests_properties(loadgen_jvm PROPERTIES LABELS jvm)
