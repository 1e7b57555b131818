stoa_library(node PUBLIC stoa_protocol stoa_fs PRIVATE stoa_client stoa_master stoa_regionserver absl::random_random)
