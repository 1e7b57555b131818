pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(uuid REQUIRED IMPORTED_TARGET uuid)
stoa_library(fsstore
  PUBLIC stoa_apps absl::function_ref
  PRIVATE absl::cleanup absl::flat_hash_set PkgConfig::isal PkgConfig::utf8proc PkgConfig::uuid)
stoa_program(fsstore PRIVATE stoa_fsstore)
