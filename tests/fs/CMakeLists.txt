stoa_test(fs PRIVATE stoa_fs)
