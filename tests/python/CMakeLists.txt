stoa_test(python PRIVATE stoa_test_processes)
