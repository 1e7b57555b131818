stoa_test(recovery PRIVATE stoa_test_cluster)
