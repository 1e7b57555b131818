# The functions for programs on Stoa, inside this project and outside it.

# stoa_embed(TARGET FUNCTION FILE...)
# Compiles the files into TARGET, each under the last part of its path. The program declares
#   absl::Span<const stoa::apps::http::Asset> FUNCTION();
# and FUNCTION may start with a namespace, as in shop::web::Assets.
function(stoa_embed target function)
  set(files "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND files "${file}")
  endforeach()
  if(NOT files)
    message(FATAL_ERROR "stoa_embed(${target} ${function}) names no file")
  endif()
  string(MAKE_C_IDENTIFIER "${target}_${function}" stem)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${stem}.embedded.cc")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DFUNCTION=${function}" "-DFILES=${files}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding files as ${function}()"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

# stoa_protos(NAME ROOT FILE...)
# The library NAME, of the messages and gRPC services in the files. Each FILE is a path below the
# folder ROOT: shop/v1/orders.proto gives "shop/v1/orders.pb.h" and, if it declares a service,
# "shop/v1/orders.grpc.pb.h".
function(stoa_protos name root)
  stoa_require(protoc)
  cmake_path(ABSOLUTE_PATH root NORMALIZE)
  set(inputs "")
  set(stems "")
  set(services "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${root}" NORMALIZE)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${root}" OUTPUT_VARIABLE stem)
    cmake_path(REMOVE_EXTENSION stem LAST_ONLY)
    list(APPEND inputs "${file}")
    list(APPEND stems "${CMAKE_CURRENT_BINARY_DIR}/${stem}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(STRINGS "${file}" declared REGEX "^[ \t]*service[ \t]")
    if(declared)
      list(APPEND services "${file}")
      list(APPEND stems "${CMAKE_CURRENT_BINARY_DIR}/${stem}.grpc")
    endif()
  endforeach()

  set(commands COMMAND StoaDep::protoc -I "${root}" --cpp_out=. ${inputs})
  set(runtime StoaDep::protobuf)
  if(services)
    stoa_require(grpc_plugin)
    list(APPEND commands COMMAND StoaDep::protoc -I "${root}" --grpc_out=.
      "--plugin=protoc-gen-grpc=$<TARGET_FILE:StoaDep::grpc_plugin>" ${services})
    set(runtime StoaDep::grpc)
  endif()

  list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE sources)
  list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers} ${commands} DEPENDS ${inputs} VERBATIM)
  # In an object of its own, the descriptor of a file that has only services would not be linked,
  # and gRPC's reflection would not find it.
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(stem IN LISTS stems)
    if(stem MATCHES "^(.*)\\.grpc$")
      cmake_path(GET stem STEM group)
      set_source_files_properties("${CMAKE_MATCH_1}.pb.cc" "${stem}.pb.cc"
        PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  target_include_directories(${name} SYSTEM PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
  stoa_link(${name} PUBLIC ${runtime})
endfunction()

# stoa_embed runs this file as a script, to write the source.
if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  function(stoa_string_view variable hex)
    string(LENGTH "${hex}" digits)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    set(${variable} "{\"${escaped}\", ${digits} / 2}" PARENT_SCOPE)
  endfunction()

  set(assets "")
  foreach(file IN LISTS FILES)
    get_filename_component(name "${file}" NAME)
    string(HEX "${name}" name)
    file(READ "${file}" content HEX)
    stoa_string_view(name "${name}")
    stoa_string_view(content "${content}")
    string(APPEND assets "    {${name},\n     ${content}},\n")
  endforeach()
  set(open "")
  set(close "")
  if(FUNCTION MATCHES "^(::)?(.+)::([^:]+)$")
    set(open "namespace ${CMAKE_MATCH_2} {\n")
    set(FUNCTION "${CMAKE_MATCH_3}")
    set(close "}\n")
  endif()
  file(WRITE "${OUTPUT}" "// Written by stoa_embed().
#include \"apps/http/routes.h\"

${open}absl::Span<const ::stoa::apps::http::Asset> ${FUNCTION}() {
  static constexpr ::stoa::apps::http::Asset kAssets[] = {
${assets}  };
  return kAssets;
}
${close}")
endif()
