# bin/davbench times `fsstore serve` over WebDAV.
if(NOT STOA_BUILD_TESTS)
  return()
endif()

add_executable(davbench dav_benchmark.cc)
stoa_link(davbench PRIVATE stoa_test_web benchmark::benchmark_main)
add_dependencies(davbench fsstore)
stoa_enable_warnings(davbench)
