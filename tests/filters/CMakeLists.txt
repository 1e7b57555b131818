stoa_test(filters PRIVATE stoa_client stoa_node)
