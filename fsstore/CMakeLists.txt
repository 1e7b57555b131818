stoa_library(fsstore
  PUBLIC stoa_apps absl::flat_hash_map absl::function_ref absl::synchronization
  PRIVATE absl::cleanup absl::flat_hash_set StoaDep::utf8proc)
stoa_program(fsstore PRIVATE stoa_fsstore)
