stoa_test(outside PRIVATE stoa_test_peers stoa_test_processes)
target_compile_definitions(outside_test PRIVATE
  STOA_BUILD_DIR="${PROJECT_BINARY_DIR}" STOA_CMAKE="${CMAKE_COMMAND}")
add_dependencies(outside_test programs)
set_tests_properties(outside PROPERTIES LABELS jvm)
