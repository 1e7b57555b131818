# How a folder becomes a target. Each function takes target_link_libraries' keywords.

set(STOA_ROOT "${PROJECT_SOURCE_DIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(STOA_SANITIZE)
  add_compile_options(-fsanitize=${STOA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${STOA_SANITIZE})
endif()

function(stoa_add_folders)
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Designated initializers that leave fields at their defaults are how options are passed.
function(stoa_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:Clang>:-Wthread-safety>
    $<$<BOOL:${STOA_WERROR}>:-Werror>)
endfunction()

# The sanitizers bring their own allocator.
function(stoa_use_allocator target)
  if(NOT STOA_SANITIZE)
    target_link_libraries(${target} PRIVATE PkgConfig::jemalloc)
  endif()
endfunction()

# The library stoa_NAME, from every .cc file below this folder but main.cc.
function(stoa_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(stoa_${name} STATIC ${sources})
  target_include_directories(stoa_${name} PUBLIC "${STOA_ROOT}")
  target_link_libraries(stoa_${name} ${ARGN})
  stoa_enable_warnings(stoa_${name})
endfunction()

# The program bin/NAME, from this folder's main.cc. The target `programs` builds them all.
add_custom_target(programs)
function(stoa_program name)
  add_executable(${name} main.cc)
  target_link_libraries(${name} ${ARGN})
  stoa_enable_warnings(${name})
  stoa_use_allocator(${name})
  add_dependencies(programs ${name})
endfunction()

# The test binary tests/NAME_test, from every .cc file below this folder. One CTest test.
function(stoa_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE stoa_test_support GTest::gtest_main)
  target_link_libraries(${name}_test ${ARGN})
  # Optimizing test bodies doubles their build time and gains nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()
