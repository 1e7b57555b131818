# bin/reportbench times adaggregator's reports, through each of its fronts.
if(NOT STOA_BUILD_TESTS)
  return()
endif()

find_package(benchmark CONFIG REQUIRED)
add_executable(reportbench report_benchmark.cc)
target_link_libraries(reportbench PRIVATE stoa_ads_proto stoa_test_web benchmark::benchmark_main)
add_dependencies(reportbench adaggregator)
stoa_enable_warnings(reportbench)
