if(NOT STOA_BUILD_PROGRAMS)
  return()
endif()

stoa_library(console PUBLIC stoa_apps PRIVATE stoa_node StoaDep::edit)
set(starter "${STOA_ROOT}/apps/starter")
file(GLOB starter_files CONFIGURE_DEPENDS "${starter}/*.cc" "${starter}/*.h")
stoa_embed(stoa_console stoa::console::StarterFiles
  "${starter}/.gitignore" "${starter}/CMakeLists.txt" "${starter}/README.md" ${starter_files})
set_property(SOURCE new.cc PROPERTY COMPILE_DEFINITIONS
  STOA_PACKAGE_FOLDER="${STOA_PACKAGE_FOLDER}")

stoa_program(stoa PRIVATE stoa_console)
