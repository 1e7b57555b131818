# bin/clusterbench times what a cluster of real processes does about failures and moves.
if(NOT STOA_BUILD_TESTS)
  return()
endif()

find_package(benchmark CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(clusterbench ${sources})
target_link_libraries(clusterbench PRIVATE
  stoa_test_peers stoa_test_processes benchmark::benchmark_main)
stoa_enable_warnings(clusterbench)
