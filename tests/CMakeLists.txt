find_package(GTest CONFIG REQUIRED)

add_subdirectory(support)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM suites support)
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
