stoa_test(console PRIVATE stoa_console stoa_node)
add_dependencies(console_test stoa)
