cmake_minimum_required(VERSION 3.25)
project(visits CXX)

find_package(Stoa 0.1 REQUIRED COMPONENTS db client)

# Opens a folder, a server or a cluster.
add_executable(visits visits.cc)
target_link_libraries(visits PRIVATE Stoa::db)

# The same source without the database inside: it opens only a server or a cluster.
add_executable(visits-remote visits.cc)
target_link_libraries(visits-remote PRIVATE Stoa::client)
