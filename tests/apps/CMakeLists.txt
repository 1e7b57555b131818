stoa_test(apps PRIVATE stoa_apps)
