pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
stoa_library(fsstore
  PUBLIC stoa_apps absl::flat_hash_map absl::function_ref absl::synchronization
  PRIVATE absl::cleanup absl::flat_hash_set PkgConfig::utf8proc)
stoa_program(fsstore PRIVATE stoa_fsstore)
