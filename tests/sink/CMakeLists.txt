stoa_test(sink PRIVATE stoa_apps StoaDep::zlib)
