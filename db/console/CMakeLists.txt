pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

stoa_library(console PUBLIC stoa_apps PRIVATE stoa_node PkgConfig::libedit)
stoa_program(stoa PRIVATE stoa_console)
