stoa_library(remote FILES address.cc open.cc PUBLIC stoa_api PRIVATE stoa_client stoa_rpc)
add_library(Stoa::client ALIAS stoa_remote)

# The linker's option takes in open_folder.cc, which stoa_remote names only weakly.
stoa_library(node
  PUBLIC stoa_fs stoa_protocol stoa_remote stoa_rpc
  PRIVATE stoa_coord stoa_client stoa_master stoa_regionserver absl::random_random
    -Wl,--undefined=stoa_open_folder)
add_library(Stoa::db ALIAS stoa_node)
