# bin/microbench times the database's inner parts. Like the tests, it is no part of `programs`.
if(NOT STOA_BUILD_TESTS)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(microbench ${sources})
stoa_link(microbench PRIVATE
  stoa_apps stoa_engine stoa_fsstore stoa_test_support benchmark::benchmark_main)
stoa_enable_warnings(microbench)
stoa_use_allocator(microbench)
