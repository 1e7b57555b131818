stoa_test(node PRIVATE stoa_node stoa_proto)
