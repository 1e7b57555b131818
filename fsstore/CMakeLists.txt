stoa_library(fsstore
  PUBLIC stoa_apps absl::flat_hash_map absl::function_ref absl::synchronization
  PRIVATE absl::cleanup absl::flat_hash_set StoaDep::utf8proc)
stoa_program(fsstore PRIVATE stoa_fsstore)

file(GLOB page_files CONFIGURE_DEPENDS web/page/*)
stoa_embed(stoa_fsstore stoa::fsstore::web::PageFiles ${page_files})
stoa_link(stoa_fsstore PRIVATE StoaDep::archive nlohmann_json::nlohmann_json)

stoa_protos(fsstore_protos "${STOA_ROOT}" "${STOA_ROOT}/fsstore/dav/locks.proto"
  "${STOA_ROOT}/fsstore/rpc/v1/files.proto")
stoa_link(stoa_fsstore PRIVATE fsstore_protos absl::random_random StoaDep::pugixml)
