stoa_test(base PRIVATE stoa_base)
