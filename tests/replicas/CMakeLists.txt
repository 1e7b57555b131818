stoa_test(replicas PRIVATE stoa_test_cluster)
