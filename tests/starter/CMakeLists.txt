# The starter app is built by its own CMakeLists.txt, where find_package(Stoa) finds this build.
file(TOUCH "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/StoaConfig.cmake")
add_subdirectory("${STOA_ROOT}/apps/starter" app)
stoa_enable_warnings(starter)
stoa_enable_warnings(starter_core)
target_compile_options(starter_test PRIVATE -O0)
set_target_properties(starter starter_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
