stoa_test(fsstore PRIVATE stoa_client stoa_fsstore stoa_node)
add_dependencies(fsstore_test fsstore stoa)
