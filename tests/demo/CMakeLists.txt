stoa_test(demo PRIVATE stoa_apps)
add_dependencies(demo_test programs)
