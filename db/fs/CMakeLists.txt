pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET GLOBAL protobuf)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET GLOBAL pugixml)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
find_program(PROTOC protoc REQUIRED)

add_custom_command(OUTPUT hdfs_wire.pb.cc hdfs_wire.pb.h
  COMMAND "${PROTOC}" -I "${CMAKE_CURRENT_SOURCE_DIR}/hdfs" --cpp_out=. hdfs_wire.proto
  DEPENDS hdfs/hdfs_wire.proto
  VERBATIM)
add_library(stoa_hdfs_proto STATIC hdfs_wire.pb.cc)
target_include_directories(stoa_hdfs_proto SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(stoa_hdfs_proto PUBLIC PkgConfig::protobuf)

stoa_library(fs PUBLIC stoa_base PRIVATE stoa_hdfs_proto PkgConfig::isal PkgConfig::pugixml)
target_include_directories(stoa_fs SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
