stoa_test(api PRIVATE stoa_client stoa_node)
