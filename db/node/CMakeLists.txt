stoa_library(node
  PUBLIC stoa_fs stoa_protocol stoa_rpc
  PRIVATE stoa_coord stoa_client stoa_master stoa_regionserver absl::random_random)
