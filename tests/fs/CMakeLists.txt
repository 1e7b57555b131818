stoa_test(fs PRIVATE stoa_fs stoa_hdfs_proto)
