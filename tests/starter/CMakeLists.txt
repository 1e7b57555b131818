# The starter app is built by its own CMakeLists.txt, where find_package(Stoa) finds this build.
file(TOUCH "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/StoaConfig.cmake")
add_subdirectory("${STOA_ROOT}/apps/starter" app)
stoa_enable_warnings(starter)
stoa_enable_warnings(starter_core)
target_compile_options(starter_test PRIVATE -O0)

# The same app, with the command that the tutorial has its reader paste in.
set(tutorial "${STOA_ROOT}/docs/tutorial.md")
set(main "${STOA_ROOT}/apps/starter/main.cc")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${tutorial}" "${main}")
file(READ "${tutorial}" page)
file(READ "${main}" source)
string(REGEX MATCH "void DeclareLatest[^`]*" definition "${page}")
string(REGEX MATCH "::DeclareLatest[^`]*" call "${page}")
string(REPLACE "void DeclareServe" "${definition}void DeclareServe" source "${source}")
string(REPLACE "return program.Run" "starter${call}return program.Run" source "${source}")
file(CONFIGURE OUTPUT extended.cc CONTENT "@source@" @ONLY)
add_executable(starter_extended "${CMAKE_CURRENT_BINARY_DIR}/extended.cc")
target_include_directories(starter_extended PRIVATE "${STOA_ROOT}/apps/starter")
target_link_libraries(starter_extended PRIVATE starter_core)
target_compile_options(starter_extended PRIVATE -O0)

set_property(TARGET starter starter_extended
  PROPERTY RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set_property(TARGET starter_test PROPERTY RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

stoa_test(tutorial PRIVATE starter_core Stoa::testing stoa_test_processes stoa_test_web)
target_compile_definitions(tutorial_test PRIVATE APP="$<TARGET_FILE:starter_extended>")
add_dependencies(tutorial_test starter_extended)
