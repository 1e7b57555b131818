pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)

stoa_library(model PUBLIC stoa_base PRIVATE PkgConfig::re2)
