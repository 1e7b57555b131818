# How a folder becomes a target. Each function takes target_link_libraries' keywords, and
# finds what they name of Dependencies.cmake.

set(STOA_ROOT "${PROJECT_SOURCE_DIR}")
set(STOA_PACKAGE_FOLDER lib/cmake/Stoa)  # Below the install prefix, and below the build folder.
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
    stoa_link(${target} PRIVATE StoaDep::jemalloc)
  endif()
endfunction()

# The library stoa_NAME, from every .cc file below this folder but main.cc. With FILES file... it is
# a part of the folder that some programs need without the rest, and a later call takes the rest.
function(stoa_library name)
  cmake_parse_arguments(the "" "" "FILES;PUBLIC;PRIVATE" ${ARGN})
  if(the_FILES)
    list(TRANSFORM the_FILES PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE sources)
    set_property(DIRECTORY APPEND PROPERTY STOA_TAKEN_FILES ${sources})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
    list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
    get_property(taken DIRECTORY PROPERTY STOA_TAKEN_FILES)
    list(REMOVE_ITEM sources ${taken})
  endif()
  add_library(stoa_${name} STATIC ${sources})
  target_include_directories(stoa_${name} PUBLIC "${STOA_ROOT}")
  stoa_link(stoa_${name} PUBLIC ${the_PUBLIC} PRIVATE ${the_PRIVATE})
  stoa_enable_warnings(stoa_${name})
endfunction()

# The program bin/NAME, from this folder's main.cc. The target `programs` builds them all.
function(stoa_program name)
  add_executable(${name} main.cc)
  stoa_link(${name} ${ARGN})
  stoa_enable_warnings(${name})
  stoa_use_allocator(${name})
  set_property(GLOBAL APPEND PROPERTY STOA_PROGRAMS ${name})
endfunction()

# The test binary tests/NAME_test, from every .cc file below this folder. One CTest test.
function(stoa_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  stoa_link(${name}_test PRIVATE stoa_test_support GTest::gtest_main)
  stoa_link(${name}_test ${ARGN})
  # Optimizing test bodies doubles their build time and gains nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# Makes the libraries below `folder` good guests of another project: they are built only if it links
# them, and its warnings do not apply to their headers.
function(stoa_make_guests folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    if(target MATCHES "^stoa_")
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON SYSTEM ON)
    endif()
  endforeach()
  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    stoa_make_guests("${child}")
  endforeach()
endfunction()
