cmake_minimum_required(VERSION 3.25)
project(Stoa VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

option(STOA_BUILD_PROGRAMS "Build the services and loadgen" ${PROJECT_IS_TOP_LEVEL})
option(STOA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STOA_WERROR "Treat warnings in the source as errors" ${PROJECT_IS_TOP_LEVEL})
set(STOA_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(db)
stoa_add_folders(apps)
if(STOA_BUILD_PROGRAMS)
  stoa_add_folders(adaggregator fsstore loadgen)
endif()
if(STOA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
