stoa_library(test_support PUBLIC stoa_base GTest::gtest GTest::gmock)
target_compile_definitions(stoa_test_support PUBLIC
  STOA_SOURCE_DIR="${STOA_ROOT}" STOA_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
