stoa_test(demo PRIVATE stoa_test_web)
add_dependencies(demo_test programs)
