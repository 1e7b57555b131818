pkg_check_modules(grpc REQUIRED IMPORTED_TARGET GLOBAL grpc++ protobuf)
find_program(PROTOC protoc REQUIRED)
find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

set(protos admin calls host services tables)
list(TRANSFORM protos PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/proto/stoa/v1/" OUTPUT_VARIABLE inputs)
list(TRANSFORM inputs APPEND .proto)
list(TRANSFORM protos PREPEND "${CMAKE_CURRENT_BINARY_DIR}/stoa/v1/" OUTPUT_VARIABLE stems)
list(APPEND stems "${CMAKE_CURRENT_BINARY_DIR}/stoa/v1/services.grpc")
list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE sources)
list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE headers)
add_custom_command(OUTPUT ${sources} ${headers}
  COMMAND "${PROTOC}" -I "${CMAKE_CURRENT_SOURCE_DIR}/proto" --cpp_out=. ${inputs}
  COMMAND "${PROTOC}" -I "${CMAKE_CURRENT_SOURCE_DIR}/proto" --grpc_out=.
    "--plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN}" stoa/v1/services.proto
  DEPENDS ${inputs}
  VERBATIM)
add_library(stoa_proto STATIC ${sources})
target_include_directories(stoa_proto SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(stoa_proto PUBLIC PkgConfig::grpc)

# Other folders include only endpoint.h, server.h and the two transports, which hide gRPC.
stoa_library(rpc PUBLIC stoa_coord stoa_fs stoa_protocol PRIVATE stoa_client stoa_proto)
