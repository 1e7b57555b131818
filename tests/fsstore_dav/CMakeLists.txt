stoa_test(fsstore_dav PRIVATE fsstore_protos stoa_fsstore stoa_test_web)
add_dependencies(fsstore_dav_test fsstore)
target_compile_definitions(fsstore_dav_test PRIVATE STOA_SANITIZED=$<BOOL:${STOA_SANITIZE}>)
