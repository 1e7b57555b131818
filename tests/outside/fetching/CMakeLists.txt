# Takes Stoa from the git repository at URL, checks that it behaves as a guest, and builds the
# projects in the folders PROJECTS, which would otherwise find an installed Stoa.
cmake_minimum_required(VERSION 3.25)
project(fetching CXX)

set(CMAKE_CXX_STANDARD 14)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
foreach(name IN ITEMS programs stoa fuzzers loadgen)
  add_custom_target(${name})
endforeach()

function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(link_options LINK_OPTIONS)
  get_directory_property(includes INCLUDE_DIRECTORIES)
  set(${result} "${options}|${link_options}|${includes}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_STANDARD}|\
${CMAKE_BUILD_TYPE}|${CMAKE_RUNTIME_OUTPUT_DIRECTORY}|${CMAKE_INSTALL_LIBDIR}" PARENT_SCOPE)
endfunction()

describe_settings(before)
include(FetchContent)
FetchContent_Declare(Stoa GIT_REPOSITORY "${URL}" GIT_TAG main OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(Stoa)
describe_settings(after)
if(NOT after STREQUAL before)
  message(FATAL_ERROR "Stoa changed the settings from ${before} to ${after}")
endif()

function(check_targets folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(on_demand ${target} EXCLUDE_FROM_ALL)
    if(NOT target MATCHES "^stoa_" OR NOT on_demand)
      message(FATAL_ERROR "Stoa's target ${target} lacks its prefix, or is built unasked")
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    check_targets("${child}")
  endforeach()
endfunction()
check_targets("${stoa_SOURCE_DIR}")

foreach(name IN ITEMS Stoa::apps Stoa::client Stoa::db stoa_embed stoa_protos)
  if(NOT TARGET ${name} AND NOT COMMAND ${name})
    message(FATAL_ERROR "${name} is missing")
  endif()
endforeach()
foreach(name IN ITEMS csv edit jemalloc rocksdb)
  if(TARGET StoaDep::${name})
    message(FATAL_ERROR "Stoa looked for ${name}, which only its programs need")
  endif()
endforeach()

file(CONFIGURE OUTPUT plugin.cc CONTENT [[
  #include "stoa/database.h"
  bool CanOpen(const char* address) { return stoa::Open(address).ok(); }]])
add_library(plugin SHARED "${PROJECT_BINARY_DIR}/plugin.cc")
target_link_libraries(plugin PRIVATE Stoa::db -Wl,--no-undefined)

foreach(folder IN LISTS PROJECTS)
  cmake_path(GET folder FILENAME name)
  add_subdirectory("${folder}" ${name})
endforeach()
