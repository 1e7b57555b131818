cmake_minimum_required(VERSION 3.25)
project(starter LANGUAGES CXX)

find_package(Stoa REQUIRED)

add_library(starter_core STATIC store.cc routes.cc)
target_link_libraries(starter_core PUBLIC Stoa::apps)

add_executable(starter main.cc)
target_link_libraries(starter PRIVATE starter_core)

find_package(GTest REQUIRED)
enable_testing()
add_executable(starter_test store_test.cc)
target_link_libraries(starter_test PRIVATE starter_core Stoa::testing GTest::gtest_main)
add_test(NAME starter COMMAND starter_test)
