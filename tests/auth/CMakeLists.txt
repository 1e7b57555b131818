stoa_test(auth PRIVATE stoa_node stoa_proto stoa_test_processes)
