# bin/clusterbench times what a cluster of real processes does about failures and moves.
if(NOT STOA_BUILD_TESTS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(clusterbench ${sources})
stoa_link(clusterbench PRIVATE
  stoa_test_peers stoa_test_processes benchmark::benchmark_main)
add_dependencies(clusterbench loadgen)
stoa_enable_warnings(clusterbench)
