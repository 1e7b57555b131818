stoa_test(fsstore PRIVATE stoa_fsstore)
add_dependencies(fsstore_test fsstore stoa)
