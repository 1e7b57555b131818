stoa_test(fsstore_web PRIVATE stoa_fsstore stoa_test_web StoaDep::archive)
