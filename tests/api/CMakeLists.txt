stoa_test(api PRIVATE stoa_catalog stoa_client stoa_node)
