pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET GLOBAL libcrypto)
stoa_library(auth
  PUBLIC stoa_protocol
  PRIVATE stoa_catalog stoa_client PkgConfig::sodium PkgConfig::crypto)
