if(NOT STOA_BUILD_PROGRAMS)
  return()
endif()

stoa_library(console PUBLIC stoa_apps PRIVATE stoa_node StoaDep::edit)
stoa_program(stoa PRIVATE stoa_console)
