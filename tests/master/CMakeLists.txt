stoa_test(master PRIVATE stoa_master)
